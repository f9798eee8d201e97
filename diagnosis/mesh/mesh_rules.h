#pragma once

#include <string>
#include <vector>

#include "model/finding.h"
#include "model/mesh_view.h"
#include "model/policy.h"

namespace rdmawatch {

struct MeshPortVerdict {
  PortId id = 0;
  bool reaches_peer = false;
  // It has never reached anyone, nor has it on most peers, while other ports work: it is auxiliary.
  bool unconnected = false;
  // Of a port that is not active: the peers that lost this rail too, if they are enough to blame the fabric.
  std::vector<std::string> lost_with;
};

struct MeshVerdict {
  std::vector<Finding> findings;  // before hold and clear times
  std::vector<MeshPortVerdict> ports;
};

// The findings between nodes. All the history that they need is in the view.
MeshVerdict judge_mesh(const MeshView& view, const Policy& policy, Instant now);

}  // namespace rdmawatch
