#pragma once

#include <cstdint>

#include "diagnosis/local/node_case.h"

// The findings that a node can make alone. No rule formats or allocates until it has something to report.
namespace rdmawatch {

// Runs the port rules below, in their order.
void judge_port(NodeCase& node, PortCase& port);
void judge_device(NodeCase& node, const DeviceSnapshot& device, DeviceMemory& memory);
void judge_inventory(NodeCase& node);
void judge_host(NodeCase& node);

// For every fabric port.
void judge_outage(NodeCase& node, PortCase& port);
void judge_subnet_manager(NodeCase& node, PortCase& port);
void judge_link_errors(NodeCase& node, PortCase& port);
void judge_saturation(NodeCase& node, const PortCase& port);

// For a fabric port that is not known to be inactive.
void judge_blackhole(NodeCase& node, PortCase& port);
void judge_transport(NodeCase& node, PortCase& port, std::uint64_t job_timeouts);
void judge_congestion(NodeCase& node, PortCase& port);
void judge_rate(NodeCase& node, const PortCase& port);
void judge_partitions(NodeCase& node, const PortCase& port);
void judge_gids(NodeCase& node, PortCase& port);

}  // namespace rdmawatch
