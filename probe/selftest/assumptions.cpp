#include "probe/selftest/assumptions.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "model/text.h"

namespace rdmawatch {
namespace {

using AssumptionChecks = std::vector<AssumptionCheck>;

// The load's volume is known from its rate only, and headers and acknowledgements add to it. A wrong unit is
// a factor of 4.
constexpr double kLeastCountedShare = 0.7;
constexpr double kMostCountedShare = 2.5;
constexpr double kLeastLoadBytes = 1 << 20;
// The timed writes of both ends, with their acknowledgements, and the heartbeat.
constexpr double kPacketsBesideLoad = 3000;
constexpr double kMostShareInReads = 0.05;
// The host polls without a pause, so it sees a completion soon after the adapter has stamped it.
constexpr double kLeastShareOfHostTime = 0.25;
// FDR is stated as 14 Gb/s a lane, and completions come in batches.
constexpr double kMostShareOfLine = 1.05;

struct Judged {
  TrialOutcome outcome;
  std::string detail;
};

Judged holds_if(bool holds, std::string detail) {
  return {holds ? TrialOutcome::Confirmed : TrialOutcome::Contradicted, std::move(detail)};
}

Judged not_tried(std::string reason) { return {TrialOutcome::NotTried, std::move(reason)}; }

constexpr const char* kAnotherTree = "--path.sysfs names another tree";

template <typename Judge>
AssumptionChecks check_each_port(const SelftestEvidence& evidence, const Judge& judge) {
  AssumptionChecks checks;
  for (const SelftestNode& node : evidence.before) {
    if (node.ports.empty()) checks.push_back({.node = node.node, .detail = "it has no fabric port"});
    for (const SelftestPort& port : node.ports) {
      Judged judged = node.own_sysfs ? judge(node, port) : not_tried(kAnotherTree);
      checks.push_back({node.node, port.name, judged.outcome, std::move(judged.detail)});
    }
  }
  return checks;
}

// The steps of the probe

// All of `needed` must pass. The `others` can only fail.
Judged judge_steps(const std::vector<Step>& steps, const std::string& port,
                   const std::vector<StepKind>& needed, const std::vector<StepKind>& others) {
  std::vector<std::string> passed;
  std::string obstacle;
  for (const Step& step : steps) {
    if (!step.device.empty() && port_name(step.device, step.port) != port) continue;
    const std::string words = fmt::format("{}: {}", title_of(step.kind), step.detail);
    const bool is_needed = std::ranges::count(needed, step.kind) > 0;
    const bool failed = step.result == StepResult::Failed;
    // What does not fail a probe, such as a silent SA, is a note there.
    if (is_needed ? failed || step.result == StepResult::Note
                  : failed && std::ranges::count(others, step.kind) > 0)
      return holds_if(false, words);
    if (is_needed && step.result == StepResult::Passed) {
      passed.push_back(words);
    } else if (obstacle.empty() && (is_needed || failed) && step.kind != StepKind::GivenAddress) {
      obstacle = words;
    }
  }
  if (passed.size() >= needed.size()) return holds_if(true, fmt::to_string(fmt::join(passed, "; ")));
  return not_tried(obstacle.empty() ? "the probe did not get that far on this port" : obstacle);
}

AssumptionChecks check_steps(const SelftestEvidence& evidence, std::optional<LinkLayer> layer,
                             const std::vector<StepKind>& needed, const std::vector<StepKind>& others = {}) {
  const SelftestNode& own = evidence.before.front();
  AssumptionChecks checks;
  for (const SelftestPort& port : own.ports) {
    if (layer && port.link_layer != name_of(*layer)) continue;
    Judged judged =
        own.own_sysfs ? judge_steps(evidence.steps, port.name, needed, others) : not_tried(kAnotherTree);
    checks.push_back({own.node, port.name, judged.outcome, std::move(judged.detail)});
  }
  if (!checks.empty()) return checks;
  return {{.node = own.node, .detail = fmt::format("it has no {} port", layer ? name_of(*layer) : "fabric")}};
}

// The load

// One port's part in a trial. Between two nodes it has at most one that counts.
struct LoadSide {
  const LoadTrial& trial;
  const LoadPort& own;
  const LoadPort& partner;
  const LoadFigures& sent;
  const LoadFigures& received;
};

Result<LoadSide> load_side_of(const BandwidthResult& load, const SelftestNode& node,
                              const SelftestPort& port) {
  const auto is_it = [&](const LoadPort& each) { return name_of(each) == node.node + " " + port.name; };
  for (const LoadTrial& trial : load.trials) {
    for (const std::size_t side : {0U, 1U}) {
      const LoadPort& own = load.ports[trial.ports[side]];
      if (!is_it(own)) continue;
      return LoadSide{trial, own, load.ports[trial.ports[1 - side]], trial.sent[side], trial.sent[1 - side]};
    }
  }
  const auto unloaded = std::ranges::find(load.unloaded, node.node, &UnloadedNode::node);
  if (unloaded != load.unloaded.end()) return Error{"not loaded: " + unloaded->reason};
  const auto offered = std::ranges::find_if(load.ports, is_it);
  const bool refused = offered != load.ports.end() && !offered->refusal.empty();
  return Error{"not loaded: " + (refused ? offered->refusal : "the other node had no port free for it")};
}

Judged judge_rate(const LoadSide& side) {
  if (!side.trial.failure.empty()) return holds_if(false, side.trial.failure);
  const double rate = side.sent.bits_per_second;
  const std::string figure = fmt::format("sends {} to {}", format_throughput(rate), name_of(side.partner));
  if (side.own.limits.software || side.partner.limits.software)
    return not_tried(figure + ", but Soft-RoCE has no line rate");
  if (!side.own.limits.line || !side.partner.limits.line)
    return not_tried(figure + ", but a rate is unknown");
  const double limit = std::min(*side.own.limits.least(), *side.partner.limits.least());
  const double line = std::min(*side.own.limits.line, *side.partner.limits.line);
  return holds_if(rate >= kShareNeeded * limit && rate <= kMostShareOfLine * line,
                  fmt::format("{}, {:.0f} % of the {} that {} allow", figure, 100 * rate / limit,
                              format_throughput(limit), limit < line ? "their PCIe links" : "their links"));
}

Judged judge_stamps(const LoadSide& side) {
  if (!side.trial.failure.empty()) return not_tried("the load failed");
  const Latency& latency = side.sent.latency;
  const std::string on_host = format_duration(latency.on_host) + " by the host's";
  if (latency.clock_kilohertz == 0)
    return not_tried("the adapter offers no clock; a round trip takes " + on_host);
  const std::string clock = fmt::format("its clock of {} kHz", latency.clock_kilohertz);
  if (!latency.by_adapter_clock)
    return holds_if(false, fmt::format("{} gave no stamps within the round trip of {}", clock, on_host));
  return holds_if(to_seconds(latency.round_trip) >= kLeastShareOfHostTime * to_seconds(latency.on_host),
                  fmt::format("a round trip takes {} by {}, and {}", format_duration(latency.round_trip),
                              clock, on_host));
}

AssumptionChecks check_each_load(const SelftestEvidence& evidence, Judged (*judge)(const LoadSide&)) {
  return check_each_port(evidence, [&](const SelftestNode& node, const SelftestPort& port) {
    const auto side = load_side_of(evidence.load, node, port);
    return side ? judge(*side) : not_tried(side.error().message);
  });
}

// Counters

Judged judge_measures(const SelftestNode& /*node*/, const SelftestPort& port) {
  if (port.measures.empty() && !port.left_alone.empty()) return not_tried(port.left_alone);
  std::vector<std::string> lacking{"received_packets", "transmitted_packets"};
  if (port.driver.starts_with("mlx5")) {
    lacking.insert(lacking.end(), {"received_bytes", "transmitted_bytes", "ack_timeouts"});
    if (port.link_layer == name_of(LinkLayer::InfiniBand))
      lacking.insert(lacking.end(), {"link_downs", "symbol_errors"});
  }
  std::erase_if(lacking, [&port](const std::string& name) { return port.measures.contains(name); });
  std::vector<std::string> present;
  present.reserve(port.measures.size());
  for (const auto& [name, total] : port.measures) present.push_back(printable(name));
  const std::string has = present.empty() ? "has none" : fmt::format("has {}", fmt::join(present, ", "));
  return holds_if(lacking.empty(),
                  lacking.empty() ? has : fmt::format("lacks {}; {}", fmt::join(lacking, ", "), has));
}

Result<double> gain_of(const SelftestEvidence& evidence, const SelftestNode& node, const SelftestPort& port,
                       const std::string& measure) {
  const auto before = port.measures.find(measure);
  if (before == port.measures.end()) return Error{"the port has no " + measure};
  for (const SelftestNode& later : evidence.after) {
    const auto same = std::ranges::find(later.ports, port.name, &SelftestPort::name);
    if (later.node != node.node || same == later.ports.end() || !same->measures.contains(measure)) continue;
    if (same->measures.at(measure) < before->second)
      return Error{measure + " wrapped or was reset meanwhile"};
    return static_cast<double>(same->measures.at(measure) - before->second);
  }
  return Error{measure + " is at its ceiling, or could not be read after the load"};
}

Judged judge_counted(const SelftestEvidence& evidence, const SelftestNode& node, const SelftestPort& port,
                     const std::string& unit) {
  const auto side = load_side_of(evidence.load, node, port);
  if (!side) return not_tried(side.error().message);
  if (!side->trial.failure.empty()) return not_tried("the load failed");
  const bool packets = unit == "packets";
  const std::uint32_t mtu = std::min(side->own.facts.mtu, side->partner.facts.mtu);
  if (packets && mtu == 0) return not_tried("the MTU is unknown");
  std::vector<std::string> figures;
  bool too_few = false;
  bool too_many = false;
  for (const auto& [direction, load] :
       {std::pair("transmitted", &side->sent), std::pair("received", &side->received)}) {
    const auto gain = gain_of(evidence, node, port, fmt::format("{}_{}", direction, unit));
    if (!gain) return not_tried(gain.error().message);
    const double bytes = load->bits_per_second / 8 * to_seconds(kStreamWarmUp + kStreamMeasured);
    if (bytes < kLeastLoadBytes) return not_tried("the load moved too little");
    const double expected = packets ? bytes / mtu : bytes;
    too_few = too_few || *gain < kLeastCountedShare * expected;
    too_many = too_many || *gain > kMostCountedShare * expected + (packets ? kPacketsBesideLoad : 0);
    figures.push_back(fmt::format("{} {:.0f} {} for a load of {:.0f} ({:.2f} times)", direction, *gain, unit,
                                  expected, *gain / expected));
  }
  const std::string detail = fmt::to_string(fmt::join(figures, "; "));
  // A round that was abandoned leaves no trial, but may have sent.
  const bool other_traffic =
      evidence.forced || std::cmp_greater(evidence.load.rounds, evidence.load.trials.size());
  if (too_many && !too_few && other_traffic) return not_tried(detail + ", but other traffic may be in that");
  return holds_if(!too_few && !too_many, detail);
}

AssumptionChecks check_counted(const SelftestEvidence& evidence, const std::string& unit) {
  return check_each_port(evidence, [&](const SelftestNode& node, const SelftestPort& port) {
    return judge_counted(evidence, node, port, unit);
  });
}

// What reading costs

Judged judge_read_cost(const SelftestNode& node, const SelftestPort& port) {
  if (!port.times) return not_tried(port.left_alone);
  const double share = to_seconds(port.times->mean_poll) / to_seconds(node.poll_interval);
  std::string figures = fmt::format("{:.2f} % of the time, at {} a poll over {} polls", 100 * share,
                                    format_duration(port.times->mean_poll), port.times->polls);
  for (const auto& [kind, time] : port.times->reads)
    figures += fmt::format("; {} {}", printable(kind), format_duration(time));
  if (port.driver == "rxe" || port.driver == "siw") return not_tried("it has no firmware: " + figures);
  return holds_if(share <= kMostShareInReads, figures);
}

Judged judge_batch(const SelftestNode& /*node*/, const SelftestPort& port) {
  if (!port.times) return not_tried(port.left_alone);
  const ReadTimes& times = *port.times;
  if (times.hw_counter_files == 0) return not_tried("the port has no hw_counters");
  if (!times.batch_error.empty()) return holds_if(false, times.batch_error);
  return holds_if(times.hw_counters_in_batch >= times.hw_counter_files,
                  fmt::format("one request gave {} counters, and sysfs has {}", times.hw_counters_in_batch,
                              times.hw_counter_files));
}

Judged judge_lifespan(const SelftestNode& node, const SelftestPort& port) {
  if (!port.times) return not_tried(port.left_alone);
  const auto lifespan = port.times->lifespan_milliseconds;
  if (!lifespan) return not_tried("the port has no hw_counters/lifespan");
  return holds_if(static_cast<double>(*lifespan) < 1000 * to_seconds(node.poll_interval),
                  fmt::format("lifespan is {} ms, and a poll comes every {}", *lifespan,
                              format_duration(node.poll_interval)));
}

// Optional signals

struct PlausibleRange {
  std::string_view signal;
  double low;
  double high;
  std::string_view unit;
};
constexpr std::array<PlausibleRange, 3> kPlausibleRanges{
    {{"temperature", 5, 125, "C"}, {"bit_errors", 0, 0.01, "of the bits"}, {"modules", 0, 0.01, "W"}}};

Judged judge_signal(const SelftestNode& node, const PlausibleRange& range) {
  if (!node.own_sysfs) return not_tried(kAnotherTree);
  std::vector<double> values;
  for (const SignalValue& each : node.signal_values) {
    if (each.signal != range.signal) continue;
    if (each.value < range.low || each.value > range.high)
      return holds_if(false, fmt::format("{} reads {:g} {}", each.source, each.value, range.unit));
    values.push_back(each.value);
  }
  if (!values.empty()) {
    const auto [low, high] = std::ranges::minmax(values);
    return holds_if(true,
                    fmt::format("from {:g} to {:g} {}, in {} read", low, high, range.unit, values.size()));
  }
  const auto gap = std::ranges::find(node.signal_gaps, range.signal, &SignalGap::signal);
  return not_tried(gap != node.signal_gaps.end() ? gap->reason
                                                 : "it is off, does not apply or has no value yet");
}

AssumptionChecks check_signals(const SelftestEvidence& evidence) {
  AssumptionChecks checks;
  for (const SelftestNode& node : evidence.after) {
    for (const PlausibleRange& range : kPlausibleRanges) {
      const Judged judged = judge_signal(node, range);
      checks.push_back({node.node, "", judged.outcome, fmt::format("{}: {}", range.signal, judged.detail)});
    }
  }
  return checks;
}

}  // namespace

std::string_view name_of(TrialOutcome outcome) {
  constexpr std::array<std::string_view, 3> kNames{"confirmed", "contradicted", "not_tried"};
  return kNames[static_cast<std::size_t>(outcome)];
}

std::vector<Assumption> judge_assumptions(const SelftestEvidence& evidence) {
  const std::vector writes{StepKind::SmallWrite, StepKind::FullWrite};
  const std::vector preparation{StepKind::Verbs, StepKind::Loopback, StepKind::Settings,
                                StepKind::TrafficClass};
  return {
      {"infiniband_addressing", "The LID, P_Key, service level and GID that are chosen reach the peer",
       check_steps(evidence, LinkLayer::InfiniBand, writes, preparation)},
      {"roce_addressing", "The GID and traffic class that are chosen reach the peer",
       check_steps(evidence, LinkLayer::Ethernet, writes, preparation)},
      {"subnet_administrator", "The SA answers a path query and a multicast join",
       check_steps(evidence, LinkLayer::InfiniBand, {StepKind::SaQuery, StepKind::Multicast})},
      {"rdma_cm", "rdma_cm resolves the peer's IPoIB or RoCE address",
       check_steps(evidence, std::nullopt, {StepKind::RdmaAddress})},
      {"counters", "A port has the counters that the rules expect of its driver",
       check_each_port(evidence, judge_measures)},
      {"byte_counters", "Byte counters move by what was sent, so their unit is right",
       check_counted(evidence, "bytes")},
      {"packet_counters", "Packet counters move by what was sent", check_counted(evidence, "packets")},
      {"counter_batch", "One netlink request gives all hw_counters", check_each_port(evidence, judge_batch)},
      {"counter_cache", "The kernel caches hw_counters for less than a poll",
       check_each_port(evidence, judge_lifespan)},
      {"firmware_cost", "Polling a port takes at most 5 % of the time",
       check_each_port(evidence, judge_read_cost)},
      {"timestamps", "The adapter's stamps agree with the host's clock",
       check_each_load(evidence, judge_stamps)},
      {"bandwidth", "One thread reaches 80 % of a port's limit, and no more than its link carries",
       check_each_load(evidence, judge_rate)},
      {"signal_units", "Temperatures, bit error rates and light levels are in a plausible range",
       check_signals(evidence)},
  };
}

}  // namespace rdmawatch
