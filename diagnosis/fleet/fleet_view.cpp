#include "diagnosis/fleet/fleet_view.h"

#include <algorithm>
#include <array>

#include "model/text.h"

namespace rdmawatch {
namespace {

template <typename Test>
std::string ports_where(const NodeSummary& node, Test test) {
  std::vector<std::string> names;
  for (const SummaryPort& port : node.ports) {
    if (test(port)) names.push_back(port.name);
  }
  return names.empty() ? "" : list_in_words(names);
}

NodeStanding standing_of(const NodeSummary& node, const std::vector<FleetCause>& causes) {
  using enum NodeHealth;
  for (const FleetCause& cause : causes) {
    if (cause.culprits.contains(node.node)) return {Faulty, cause.finding.code};
  }
  for (const FleetCause& cause : causes) {
    if (cause.impaired.contains(node.node)) return {Impaired, cause.finding.code};
  }
  if (!node.unanswered.empty()) return {Unknown, node.unanswered};
  if (node.in_maintenance) return {Maintenance, "the whole node"};
  if (node.released) return {Maintenance, "the devices are released for a driver reload"};
  const std::string planned = ports_where(node, [](const SummaryPort& port) { return port.in_maintenance; });
  if (!planned.empty()) return {Maintenance, planned};
  if (!node.starting.empty()) return {Unknown, "its daemon is starting"};
  if (node.ports.empty()) return {Unknown, "it has no fabric port"};
  const std::string inactive = ports_where(node, [](const SummaryPort& port) { return !port.active; });
  if (!inactive.empty()) return {Unknown, "not active, but no fault so far: " + inactive};
  const std::string untested = ports_where(node, [](const SummaryPort& port) { return port.paths_up == 0; });
  if (!untested.empty()) return {Unknown, "no heartbeat has reached a peer on " + untested};
  return {Healthy};
}

}  // namespace

std::string_view name_of(NodeHealth health) {
  constexpr std::array<std::string_view, 5> kNames{"healthy", "faulty", "impaired", "maintenance", "unknown"};
  return kNames.at(static_cast<std::size_t>(health));
}

NodeStanding standing_of_port(const NodeSummary& node, const SummaryPort& port,
                              const std::vector<FleetCause>& causes) {
  using enum NodeHealth;
  const std::string device = port.name.substr(0, port.name.rfind('/'));
  for (const FleetCause& cause : causes) {
    if (cause.culprits.contains(node.node) &&
        (cause.places.contains(port.name) || cause.places.contains(device)))
      return {Faulty, cause.finding.code};
  }
  for (const SummaryFinding& finding : node.findings) {
    if (finding.scope != Scope::Fabric || finding.is(Code::PeerIsolated)) continue;
    if (finding.place != port.name && finding.place != device) continue;
    for (const FleetCause& cause : causes) {
      if (cause.impaired.contains(node.node) && cause.codes.contains(finding.code))
        return {Impaired, finding.code};
    }
  }
  if (port.in_maintenance || node.in_maintenance || node.released) return {Maintenance};
  if (!port.active) return {Unknown, "not active"};
  if (port.paths_up == 0) return {Unknown, "no heartbeat has reached a peer"};
  return {Healthy};
}

FleetView view_fleet(std::span<const NodeSummary> nodes) {
  FleetView view{.causes = find_causes(nodes), .odd_ones = find_odd_ones(nodes)};
  for (const NodeSummary& node : nodes) view.standings.push_back(standing_of(node, view.causes));
  return view;
}

}  // namespace rdmawatch
