#pragma once

#include <vector>

#include "model/finding.h"
#include "model/mesh_view.h"

// The findings that need no RDMA traffic.
namespace rdmawatch {

void judge_agents(const MeshView& view, Instant now, std::vector<Finding>& findings);
void judge_inventory(const MeshView& view, std::vector<Finding>& findings);

}  // namespace rdmawatch
