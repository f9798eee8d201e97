#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "diagnosis/fleet/node_summary.h"

namespace rdmawatch {

struct FleetRail {
  std::string label;                         // the name that most of its ports have, or else "rail 3"
  std::map<std::size_t, std::size_t> ports;  // from the index of a node to that of its port
};

// Puts each port on one rail, with those that its heartbeats have reached. Names decide only where no
// heartbeat does, as for a port that is down.
std::vector<FleetRail> find_rails(std::span<const NodeSummary> nodes);

}  // namespace rdmawatch
