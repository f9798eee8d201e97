#include "probe/bandwidth/bandwidth_verdict.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "model/text.h"

namespace rdmawatch {
namespace {

// Other processes take from it.
constexpr double kShareNeededInSoftware = 0.7;
// A round trip may be twice its like's, and always this much longer: room for more switches on the way.
constexpr Duration kRoundTripRoom = 10us;
constexpr Duration kRoundTripRoomInSoftware = 20ms;
// Two ports of a kind would be compared with each other's trial, which is their own.
constexpr std::size_t kFewestAlike = 3;
// One could share a bad path with the port.
constexpr std::size_t kWitnessesToBlame = 2;

struct ScoreAspect {
  double PortScore::* own;
  double PortScore::* partners;
};
constexpr std::array<ScoreAspect, 3> kScoreAspects{{{&PortScore::send, &PortScore::receive},
                                                    {&PortScore::receive, &PortScore::send},
                                                    {&PortScore::round_trips, &PortScore::round_trips}}};

PortScore score_in(const LoadTrial& trial, std::size_t side) {
  if (!trial.failure.empty()) return {};
  return {trial.sent[side].bits_per_second, trial.sent[1 - side].bits_per_second,
          1 / to_seconds(std::max<Duration>(trial.quicker().round_trip, 1ns))};
}

// Not the median: a whole rail of two can be slow.
double upper_quartile(std::vector<double> values) {
  std::ranges::sort(values);
  return values[3 * values.size() / 4];
}

using PortKind = std::tuple<bool, LinkLayer, std::string, std::uint64_t>;

// By board and rate. A link that came up slower than most of its rail is still of their kind.
std::vector<PortKind> kinds_of(std::span<const LoadPort> ports) {
  std::map<std::pair<int, std::string>, std::vector<std::uint64_t>> rates;
  for (const LoadPort& port : ports) {
    if (port.facts.active) rates[{port.rail, port.facts.board_id}].push_back(port.facts.bits_per_second);
  }
  for (auto& [rail, each] : rates) std::ranges::sort(each);
  std::vector<PortKind> kinds;
  for (const LoadPort& port : ports) {
    const std::vector<std::uint64_t>& usual = rates[{port.rail, port.facts.board_id}];
    const std::uint64_t rate =
        std::max(port.facts.bits_per_second, usual.empty() ? 0 : usual[(usual.size() - 1) / 2]);
    kinds.emplace_back(port.limits.software, port.facts.link_layer, port.facts.board_id,
                       port.limits.software ? 0 : rate);
  }
  return kinds;
}

void find_likes(std::span<const LoadPort> ports, std::vector<BandwidthVerdict>& verdicts) {
  const std::vector<PortKind> kinds = kinds_of(ports);
  std::map<PortKind, std::vector<std::size_t>> alike;
  for (std::size_t port = 0; port < ports.size(); ++port) alike[kinds[port]].push_back(port);
  for (const auto& [kind, members] : alike) {
    std::vector<double> rates;
    std::vector<double> round_trips;
    for (const std::size_t port : members) {
      const PortScore& best = verdicts[port].best;
      if (best.round_trips == 0) continue;
      rates.insert(rates.end(), {best.send, best.receive});
      round_trips.push_back(best.round_trips);
    }
    if (round_trips.size() < kFewestAlike) continue;
    const double rate = upper_quartile(std::move(rates));
    const PortScore like{rate, rate, upper_quartile(std::move(round_trips))};
    for (const std::size_t port : members) verdicts[port].like = like;
  }
}

PortScore needed_of(const PortLimits& limits, const std::optional<PortScore>& like) {
  const double share = limits.software ? kShareNeededInSoftware : kShareNeeded;
  // At least something, so that writes which fail fall short.
  const double rate = std::max({share * limits.least().value_or(0), share * (like ? like->send : 0), 1.0});
  if (!like) return {rate, rate, 0};
  const double usual = 1 / like->round_trips;
  const double room = to_seconds(limits.software ? kRoundTripRoomInSoftware : kRoundTripRoom);
  return {rate, rate, 1 / (usual + std::max(usual, room))};
}

std::string what_is_expected(const LoadPort& port, const BandwidthVerdict& verdict) {
  std::vector<std::string> parts;
  if (verdict.like) parts.push_back("its like reach " + format_throughput(verdict.like->send));
  if (const auto limit = port.limits.least()) {
    parts.push_back(fmt::format("its {} allows {}", *limit < *port.limits.line ? "PCIe link" : "link",
                                format_throughput(*limit)));
  }
  return parts.empty() ? "" : " (" + list_in_words(parts) + ")";
}

std::string shortfall_of(const LoadPort& port, const BandwidthVerdict& verdict, const std::string& failure) {
  const PortScore& best = verdict.best;
  if (best.round_trips == 0) return "it moves no data (" + failure + ")";
  std::vector<std::string> rates;
  if (best.send < verdict.needed.send) rates.push_back("sends " + format_throughput(best.send));
  if (best.receive < verdict.needed.receive) rates.push_back("receives " + format_throughput(best.receive));
  if (!rates.empty()) return "it " + list_in_words(rates) + what_is_expected(port, verdict);
  return fmt::format("its round trip takes {} (its like take {})",
                     format_duration(from_seconds(1 / best.round_trips)),
                     format_duration(from_seconds(1 / verdict.like->round_trips)));
}

// The partners that did better with another port, in one and the same respect.
std::vector<std::size_t> witnesses_against(const BandwidthVerdict& port,
                                           std::span<const BandwidthVerdict> all) {
  std::vector<std::size_t> most;
  for (const auto [own, partners] : kScoreAspects) {
    if (port.best.*own >= port.needed.*own) continue;
    std::vector<std::size_t> able = port.partners;
    std::erase_if(able, [&](std::size_t other) { return all[other].best.*partners < port.needed.*own; });
    if (able.size() > most.size()) most = std::move(able);
  }
  return most;
}

// Each partner got all that is asked of it, and no more is known of it.
bool has_only_slower_partners(const BandwidthVerdict& port, std::span<const BandwidthVerdict> all) {
  return std::ranges::all_of(port.partners, [&](std::size_t other) {
    return std::ranges::all_of(kScoreAspects, [&](const ScoreAspect& aspect) {
      return port.best.*aspect.own >= std::min(port.needed.*aspect.own, all[other].needed.*aspect.partners);
    });
  });
}

std::pair<BandwidthState, std::string> state_of(std::size_t index, std::span<const LoadPort> ports,
                                                std::span<const BandwidthVerdict> all,
                                                const std::string& failure) {
  using enum BandwidthState;
  const LoadPort& port = ports[index];
  const BandwidthVerdict& verdict = all[index];
  if (verdict.partners.empty())
    return {Unknown,
            port.refusal.empty() ? "no port of another node was free to be its partner" : port.refusal};
  if (!verdict.falls_short()) {
    if (verdict.like || port.limits.least()) return {Ok, ""};
    return {Unknown, "it has no known line rate, and too few ports are like it to compare"};
  }

  const auto names = [ports](const std::vector<std::size_t>& chosen) {
    std::vector<std::string> each;
    each.reserve(chosen.size());
    for (const std::size_t other : chosen) each.push_back(name_of(ports[other]));
    return list_in_words(each);
  };
  const std::string shortfall = shortfall_of(port, verdict, failure);
  const std::vector<std::size_t> witnesses = witnesses_against(verdict, all);
  if (witnesses.size() >= kWitnessesToBlame)
    return {Slow, fmt::format("{}; {} do well with others", shortfall, names(witnesses))};
  if (!port.refusal.empty())
    return {Undecided, fmt::format("{}, and was not tried again: {}", shortfall, port.refusal)};
  if (witnesses.empty() && has_only_slower_partners(verdict, all))
    return {Unknown, shortfall + ", but all its partners are of a slower kind"};
  if (witnesses.empty() && verdict.partners.size() > 1) {
    return {Undecided, fmt::format("{}, and {} do no better: the cause may be one that they share", shortfall,
                                   names(verdict.partners))};
  }
  return {Undecided, fmt::format("{} with {}: too few partners to tell whether the port is the cause",
                                 shortfall, names(verdict.partners))};
}

}  // namespace

std::string_view name_of(BandwidthState state) {
  constexpr std::array<std::string_view, 4> kNames{"ok", "slow", "undecided", "unknown"};
  return kNames[static_cast<std::size_t>(state)];
}

std::string name_of(const LoadPort& port) {
  return port.node + " " + port_name(port.facts.device, port.facts.port);
}

std::string format_throughput(double bits_per_second) {
  const bool giga = bits_per_second >= 999.5e6;
  const double value = bits_per_second / (giga ? 1e9 : 1e6);
  return fmt::format("{:.{}f} {}b/s", value, value < 99.95 ? 1 : 0, giga ? 'G' : 'M');
}

bool BandwidthVerdict::falls_short() const {
  return std::ranges::any_of(kScoreAspects,
                             [this](const ScoreAspect& each) { return best.*each.own < needed.*each.own; });
}

bool can_vouch(const BandwidthVerdict& partner, const BandwidthVerdict& port) {
  return std::ranges::all_of(kScoreAspects, [&](const ScoreAspect& aspect) {
    return std::max(port.best.*aspect.own, partner.best.*aspect.partners) >= port.needed.*aspect.own;
  });
}

bool is_slow_pair(const LoadTrial& trial, std::span<const BandwidthVerdict> verdicts) {
  const BandwidthVerdict& one = verdicts[trial.ports[0]];
  const BandwidthVerdict& other = verdicts[trial.ports[1]];
  if (one.state != BandwidthState::Ok || other.state != BandwidthState::Ok) return false;
  const PortScore score = score_in(trial, 0);
  return std::ranges::any_of(kScoreAspects, [&](const ScoreAspect& aspect) {
    return score.*aspect.own < std::min(one.needed.*aspect.own, other.needed.*aspect.partners);
  });
}

std::vector<BandwidthVerdict> judge_bandwidth(std::span<const LoadPort> ports,
                                              std::span<const LoadTrial> trials) {
  std::vector<BandwidthVerdict> verdicts(ports.size());
  std::vector<std::string> failures(ports.size());
  for (const LoadTrial& trial : trials) {
    for (const std::size_t side : {0U, 1U}) {
      const std::size_t port = trial.ports[side];
      BandwidthVerdict& verdict = verdicts[port];
      const PortScore score = score_in(trial, side);
      if (score.round_trips > verdict.best.round_trips)
        verdict.by_adapter_clock = trial.quicker().by_adapter_clock;
      for (const ScoreAspect& each : kScoreAspects)
        verdict.best.*each.own = std::max(verdict.best.*each.own, score.*each.own);
      verdict.partners.push_back(trial.ports[1 - side]);
      if (!trial.failure.empty()) failures[port] = trial.failure;
    }
  }
  find_likes(ports, verdicts);
  for (std::size_t port = 0; port < ports.size(); ++port)
    verdicts[port].needed = needed_of(ports[port].limits, verdicts[port].like);
  for (std::size_t port = 0; port < ports.size(); ++port)
    std::tie(verdicts[port].state, verdicts[port].reason) = state_of(port, ports, verdicts, failures[port]);
  return verdicts;
}

}  // namespace rdmawatch
