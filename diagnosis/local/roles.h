#pragma once

#include <vector>

#include "diagnosis/local/node_case.h"

namespace rdmawatch {

// Decides which ports are judged, and how far the node falls short of `expect.active_ports`.
void assign_roles(NodeCase& node);

// The remembered devices that are absent, and have a fabric port that the operator has not written off.
std::vector<const DeviceHistory*> lost_devices(const NodeCase& node);

}  // namespace rdmawatch
