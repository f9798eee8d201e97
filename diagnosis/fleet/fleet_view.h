#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "diagnosis/fleet/causes.h"
#include "diagnosis/fleet/odd_ones.h"

namespace rdmawatch {

enum class NodeHealth : std::uint8_t {
  Healthy,  // no finding is about it, and each of its fabric ports reaches a peer
  Faulty,
  Impaired,  // by a fault of the fabric
  Maintenance,
  Unknown,
};
std::string_view name_of(NodeHealth health);

struct NodeStanding {
  NodeHealth health = NodeHealth::Unknown;
  std::string reason;  // empty if it is healthy
};

struct FleetView {
  std::vector<FleetCause> causes;
  std::vector<OddOnes> odd_ones;
  std::vector<NodeStanding> standings;  // one for each node, in their order
};

FleetView view_fleet(std::span<const NodeSummary> nodes);
NodeStanding standing_of_port(const NodeSummary& node, const SummaryPort& port,
                              const std::vector<FleetCause>& causes);

}  // namespace rdmawatch
