#include "diagnosis/fleet/rails.h"

#include <algorithm>
#include <numeric>
#include <random>
#include <set>

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace rdmawatch {
namespace {

// A ring whose ports carry their true rail in `mtu`, in an order and under names that differ by node.
std::vector<NodeSummary> ring_with_shuffled_names(std::size_t count, std::uint32_t rails, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<NodeSummary> nodes;
  std::vector<std::uint32_t> order(rails);
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t index = 0; index < count; ++index) {
    NodeSummary& node = nodes.emplace_back(NodeSummary{.node = fmt::format("gpu{}", index)});
    std::ranges::shuffle(order, random);
    for (const std::uint32_t rail : order)
      node.ports.push_back({.name = fmt::format("mlx5_{}/1", node.ports.size()), .mtu = rail});
  }
  for (std::size_t index = 0; index < count; ++index) {
    const NodeSummary& next = nodes[(index + 1) % count];
    for (SummaryPort& port : nodes[index].ports)
      port.reached = {{next.node, std::ranges::find(next.ports, port.mtu, &SummaryPort::mtu)->name}};
  }
  return nodes;
}

void expect_true_rails(const std::vector<NodeSummary>& nodes) {
  const std::vector<FleetRail> rails = find_rails(nodes);
  ASSERT_EQ(rails.size(), nodes.front().ports.size());
  for (const FleetRail& rail : rails) {
    std::set<std::uint32_t> truths;
    for (const auto& [node, port] : rail.ports) truths.insert(nodes[node].ports[port].mtu);
    EXPECT_EQ(rail.ports.size(), nodes.size());
    EXPECT_EQ(truths.size(), 1);
  }
}

TEST(FleetRails, FollowHeartbeatsAndNotNames) {
  for (unsigned seed = 0; seed < 5; ++seed) expect_true_rails(ring_with_shuffled_names(40, 8, seed));
}

TEST(FleetRails, GiveADeadPortThePlaceThatItsNodeLacks) {
  std::vector<NodeSummary> nodes = ring_with_shuffled_names(12, 4, 7);
  SummaryPort& dead = nodes[5].ports[2];
  dead.reached.clear();
  std::ranges::find(nodes[4].ports, dead.mtu, &SummaryPort::mtu)->reached.clear();
  expect_true_rails(nodes);
}

TEST(FleetRails, NeverHoldTwoPortsOfANodeAndPassOverStrangers) {
  const std::vector<NodeSummary> nodes{
      {.node = "a", .ports = {{.name = "x/1", .reached = {{"b", "x/1"}, {"b", "y/1"}, {"z", "x/1"}}}}},
      {.node = "b", .ports = {{.name = "x/1"}, {.name = "y/1"}}},
      {.node = "silent"}};
  const std::vector<FleetRail> rails = find_rails(nodes);
  ASSERT_EQ(rails.size(), 2);
  EXPECT_EQ(rails[0].label, "x/1");
  EXPECT_EQ(rails[0].ports.size(), 2);
  EXPECT_EQ(rails[1].label, "y/1");
}

}  // namespace
}  // namespace rdmawatch
