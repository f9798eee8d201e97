#include "diagnosis/fleet/rails.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "model/text.h"

namespace rdmawatch {
namespace {

bool share_a_node(const FleetRail& small, const FleetRail& large) {
  return std::ranges::any_of(small.ports,
                             [&large](const auto& each) { return large.ports.contains(each.first); });
}

std::string usual_port_name(const FleetRail& rail, std::span<const NodeSummary> nodes) {
  std::map<std::string_view, std::size_t> counts;
  for (const auto& [node, port] : rail.ports) {
    const std::string& name = nodes[node].ports[port].name;
    if (2 * ++counts[name] > rail.ports.size()) return name;
  }
  return {};
}

// Where all rails are one network any port reaches any other, so a rail takes only one port of each node.
std::vector<FleetRail> join_by_heartbeats(std::span<const NodeSummary> nodes) {
  std::vector<FleetRail> groups;
  std::map<NodePort, std::size_t> group_of;
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    for (std::size_t port = 0; port < nodes[node].ports.size(); ++port) {
      group_of[{nodes[node].node, nodes[node].ports[port].name}] = groups.size();
      groups.push_back({.ports = {{node, port}}});
    }
  }
  const auto join = [&](std::size_t from, std::size_t into) {
    if (groups[from].ports.size() > groups[into].ports.size()) std::swap(from, into);
    if (share_a_node(groups[from], groups[into])) return;
    for (const auto& [node, port] : groups[from].ports)
      group_of[{nodes[node].node, nodes[node].ports[port].name}] = into;
    groups[into].ports.merge(groups[from].ports);
  };
  for (const NodeSummary& node : nodes) {
    for (const SummaryPort& port : node.ports) {
      for (const NodePort& reached : port.reached) {
        if (const auto far = group_of.find(reached); far != group_of.end())
          join(group_of.at({node.node, port.name}), far->second);
      }
    }
  }
  std::erase_if(groups, [](const FleetRail& group) { return group.ports.empty(); });
  std::ranges::sort(groups, {}, [](const FleetRail& group) {
    return std::pair(-std::ssize(group.ports), *group.ports.begin());
  });
  return groups;
}

}  // namespace

std::vector<FleetRail> find_rails(std::span<const NodeSummary> nodes) {
  std::size_t most_ports = 0;
  for (const NodeSummary& node : nodes) most_ports = std::max(most_ports, node.ports.size());
  std::vector<FleetRail> rails;
  for (FleetRail& group : join_by_heartbeats(nodes)) {
    group.label = usual_port_name(group, nodes);
    const auto has_room = [&group](const FleetRail& rail) { return !share_a_node(group, rail); };
    auto rail = std::ranges::find_if(
        rails, [&](const FleetRail& each) { return each.label == group.label && has_room(each); });
    if (rail == rails.end() && rails.size() >= most_ports) rail = std::ranges::find_if(rails, has_room);
    if (rail == rails.end()) {
      rails.push_back(std::move(group));
    } else {
      rail->ports.merge(group.ports);
    }
  }
  for (std::size_t index = 0; index < rails.size(); ++index) {
    if (rails[index].label.empty()) rails[index].label = fmt::format("rail {}", index + 1);
  }
  std::ranges::sort(rails, natural_less, &FleetRail::label);
  return rails;
}

}  // namespace rdmawatch
