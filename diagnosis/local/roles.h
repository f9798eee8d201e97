#pragma once

#include <string>
#include <vector>

#include "diagnosis/local/rule_context.h"

namespace rdmawatch {

// Decides which ports are judged, and how far the node falls short of `expect.active_ports`. A port is,
// unless it or its group gives evidence that it carries no jobs.
void assign_roles(NodeContext& node);

// The patterns of `devices.fabric` that match no port, present or remembered.
std::vector<std::string> unmatched_fabric_patterns(const NodeContext& node);

// The devices that had a fabric port and are absent, but not for being excluded.
std::vector<const DeviceHistory*> absent_devices(const NodeContext& node);
// Those of them that the operator has not written off.
std::vector<const DeviceHistory*> lost_devices(const NodeContext& node);
// Whether this port of an absent device makes it a lost one.
bool is_missed(const NodeContext& node, const DeviceHistory& device, const PortHistory& port);

}  // namespace rdmawatch
