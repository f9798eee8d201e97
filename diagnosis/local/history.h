#pragma once

#include <string>
#include <vector>

#include "diagnosis/local/node_case.h"

// Keeps what is remembered of a node in step with its readings.
namespace rdmawatch {

DeviceHistory* find_device(NodeHistory& history, const std::string& id);
PortHistory* find_port(DeviceHistory& device, int number);
bool is_present(const NodeSnapshot& snapshot, const std::string& device_id);

// Gives every device and port of the reading its entry.
Renames enrol_devices(NodeHistory& history, const std::string& node, const NodeSnapshot& snapshot);
// Carries out the orders that are new, and gives the ports that they cover.
std::vector<PortId> forget_as_ordered(NodeHistory& history, const Retirements& retirements);
// Notes that the port is active, its best rate, and that it reaches a peer.
// Remembers a split of the port's rail until its paths have worked for a minute.
void record_split(const NodeCase& node, PortCase& port, const std::vector<Finding>& of_mesh);
void record_port(const NodeCase& node, PortCase& port);

}  // namespace rdmawatch
