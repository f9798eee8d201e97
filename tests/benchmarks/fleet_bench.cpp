// The mesh at scale, in simulation. Usage: fleet_bench [faults|calm|scale]... [SEED]
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <span>
#include <string_view>

#include "model/catalogue.h"
#include "model/text.h"
#include "simulator/campaign.h"
#include "simulator/faults.h"

namespace rdmawatch::sim {
namespace {

constexpr int kFleet = 1000;
constexpr int kRails = 8;
constexpr Duration kWarmUp = 8s;

void print_lines(const char* title, const std::vector<std::string>& lines) {
  fmt::print("{}: {}\n", title, lines.size());
  for (const std::string& line : std::span(lines).first(std::min<std::size_t>(lines.size(), 20)))
    fmt::print("  {}\n", line);
}

bool bench_faults(LinkLayer link_layer, std::uint64_t seed) {
  constexpr int kRounds = 20;
  constexpr int kAtOnce = 6;
  Fabric fabric({.nodes = kFleet, .rails = kRails, .link_layer = link_layer, .seed = seed});
  fabric.start_all();
  fabric.run_for(kWarmUp);
  fabric.take_sightings();
  CampaignScore score = run_campaign(fabric, kRounds, kAtOnce);
  fmt::print("\n{}: {} nodes, {} rails, {} faults, {} at once\n", name_of(link_layer), kFleet, kRails,
             kRounds * kAtOnce, kAtOnce);
  fmt::print("{:<18}{:>8}{:>8}{:>10}{:>10}\n", "fault", "made", "right", "median", "worst");
  for (auto& [kind, result] : score.kinds) {
    auto& times = result.named_after;
    std::sort(times.begin(), times.end());
    const auto time = [&times](std::size_t index) {
      return times.empty() ? "-" : format_duration(times[index]);
    };
    fmt::print("{:<18}{:>8}{:>8}{:>10}{:>10}\n", kind, result.faults, times.size(), time(times.size() / 2),
               time(times.size() - 1));
  }
  print_lines("missed", score.missed);
  print_lines("healthy nodes blamed", score.wrongly_blamed);
  print_lines("other unexpected findings", score.unexpected);
  print_lines("not cleared 15 s after the fault", score.not_cleared);
  return score.wrongly_blamed.empty() && score.missed.size() * 100 <= kRounds * kAtOnce;
}

// An event that is no node's fault.
template <typename Event>
bool bench_blameless(const char* title, const std::vector<int>& powered, std::uint64_t seed, Event event) {
  Fabric fabric({.nodes = kFleet, .rails = kRails, .seed = seed});
  fabric.start_nodes(powered);
  fabric.run_for(kWarmUp);
  event(fabric);
  fabric.run_for(20s);
  std::map<std::string_view, int> counts;
  std::vector<std::string> blamed;
  for (const Sighting& sighting : fabric.take_sightings()) {
    if (sighting.finding.severity == Severity::Info && sighting.finding.scope != Scope::Node) continue;
    ++counts[name_of(sighting.finding.code)];
    if (sighting.finding.scope == Scope::Node) blamed.push_back(describe(sighting));
  }
  fmt::print("\n{}\n", title);
  for (const auto& [code, count] : counts) fmt::print("  {} x {}\n", count, code);
  print_lines("node findings", blamed);
  return blamed.empty();
}

bool bench_calm(std::uint64_t seed) {
  const std::vector<int> all = node_range(0, kFleet);
  const std::vector<int> leaf = node_range(96, 32);
  const std::set<int> on_leaf(leaf.begin(), leaf.end());
  std::vector<int> tenth;
  std::sample(all.begin(), all.end(), std::back_inserter(tenth), kFleet / 10, std::mt19937_64(seed));
  bool ok = bench_blameless("Rolling reboot, 100 at a time", all, seed,
                            [](Fabric& fabric) { roll_reboots(fabric, 100); });
  ok &= bench_blameless("A leaf switch of 32 ports loses power", all, seed, [&](Fabric& fabric) {
    for (const int node : leaf) fabric.network().port({node, 3}).active = false;
  });
  ok &= bench_blameless("A leaf switch forwards nothing", all, seed,
                        [&](Fabric& fabric) { fabric.network().add_filter(black_hole(on_leaf, 3)); });
  ok &= bench_blameless("A leaf switch loses its uplinks", all, seed,
                        [&](Fabric& fabric) { fabric.network().add_filter(split_off(on_leaf, 3)); });
  ok &= bench_blameless("Nine in ten members are powered off", tenth, seed,
                        [](Fabric& fabric) { fabric.run_for(2min); });
  return ok;
}

bool bench_scale(std::uint64_t seed) {
  constexpr int kSeconds = 14;  // takes in a visit of the sweep
  constexpr int kWatched = 100;
  fmt::print("\nThe most that any of {} nodes held, and their mean rate of beats, on {} rails\n", kWatched,
             kRails);
  fmt::print("{:>8}{:>14}{:>14}{:>10}{:>16}\n", "members", "queue pairs", "connections", "beats/s",
             "paths exported");
  bool ok = true;
  for (const int members : {100, 1000, 10000}) {
    Fabric fabric({.nodes = members, .rails = kRails, .seed = seed});
    fabric.start_all();
    fabric.run_for(5s);
    const auto beats = [&fabric] {
      std::uint64_t sum = 0;
      for (int node = 0; node < kWatched; ++node) sum += fabric.node(node).beats_posted();
      return static_cast<double>(sum);
    };
    const double before = beats();
    MeshView most;
    std::size_t paths = 0;
    for (int step = 0; step < kSeconds * 4; ++step) {
      fabric.run_for(250ms);
      for (int node = 0; node < kWatched; ++node) {
        const MeshView view = fabric.node(node).view();
        most.queue_pairs = std::max(most.queue_pairs, view.queue_pairs);
        most.connections = std::max(most.connections, view.connections);
        paths = std::max(paths, view.paths.size());
      }
    }
    fmt::print("{:>8}{:>14}{:>14}{:>10.1f}{:>16}\n", members, most.queue_pairs, most.connections,
               (beats() - before) / kWatched / kSeconds, paths);
    ok &= most.queue_pairs < 200;
  }
  return ok;
}

}  // namespace
}  // namespace rdmawatch::sim

int main(int count, char** arguments) {
  using namespace rdmawatch;
  std::vector<std::string_view> parts(arguments + 1, arguments + count);
  const auto given_seed = parts.empty() ? std::nullopt : parse_unsigned(parts.back());
  if (given_seed) parts.pop_back();
  const std::uint64_t seed = given_seed.value_or(1);
  if (parts.empty()) parts = {"faults", "calm", "scale"};
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  bool ok = true;
  for (const std::string_view part : parts) {
    if (part == "faults") {
      for (const LinkLayer layer : {LinkLayer::InfiniBand, LinkLayer::Ethernet})
        ok &= sim::bench_faults(layer, seed);
    } else if (part == "calm") {
      ok &= sim::bench_calm(seed);
    } else if (part == "scale") {
      ok &= sim::bench_scale(seed);
    } else {
      fmt::print(stderr, "usage: fleet_bench [faults|calm|scale]... [SEED]\n");
      return 2;
    }
  }
  fmt::print("\n{}\n", ok ? "All targets hold." : "A target was missed.");
  return ok ? 0 : 1;
}
