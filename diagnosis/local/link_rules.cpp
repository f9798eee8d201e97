// link_errors, counter_saturated and link_degraded.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "diagnosis/local/rules.h"
#include "model/text.h"

namespace rdmawatch {
namespace {

struct LinkErrorKind {
  Measure measure;
  const char* stored_as;
  std::string_view words;
  bool is_episode;  // each count stands for a burst of errors
};

constexpr std::array<LinkErrorKind, kLinkErrorKinds> kLinkErrors{{
    {Measure::SymbolErrors, "symbol", "symbol errors", false},
    {Measure::ReceiveErrors, "receive", "damaged packets received", false},
    {Measure::CrcErrors, "crc", "CRC errors", false},
    {Measure::LinkRecoveries, "recovery", "link recoveries", true},
    {Measure::LinkIntegrityErrors, "integrity", "link integrity errors", true},
    {Measure::BufferOverruns, "overrun", "buffer overruns", true},
}};

// Pulling a cable and training a link both make errors, and the error counters are read every 10 s.
constexpr Duration kLinkSettling = 12s;

struct RateReference {
  std::uint64_t bits_per_second = 0;
  std::string_view source;
};

// The rate that the faster ones most often have, if they are at least half of all.
class RatePoll {
 public:
  explicit RatePoll(std::uint64_t own) : own_(own) {}

  void add(std::uint64_t rate) {
    if (rate == 0) return;
    ++voters_;
    if (rate <= own_) return;
    ++faster_voters_;
    ++faster_[rate];
  }
  [[nodiscard]] int voters() const { return voters_; }
  [[nodiscard]] std::optional<std::uint64_t> faster_rate() const {
    if (faster_.empty() || 2 * faster_voters_ < voters_) return std::nullopt;
    return std::max_element(faster_.begin(), faster_.end(),
                            [](const auto& left, const auto& right) { return left.second < right.second; })
        ->first;
  }

 private:
  std::uint64_t own_;
  int voters_ = 0;
  int faster_voters_ = 0;
  std::map<std::uint64_t, int> faster_;
};

std::uint64_t active_rate(const PortCase& port) {
  return port.now.active() && port.now.rate ? port.now.rate->bits_per_second : 0;
}

RatePoll poll_same_boards(const NodeCase& node, const PortCase& port) {
  RatePoll poll(active_rate(port));
  const std::string& board = port.device.board_id;
  for (const PortCase& other : node.ports) {
    if (other.judged() && other.now.link_layer == port.now.link_layer && other.device.board_id == board) {
      poll.add(active_rate(other));
    }
  }
  for (const PeerView& peer : node.mesh.peers) {
    if (!peer.facts) continue;
    for (const PortFacts& theirs : *peer.facts) {
      if (theirs.active && theirs.link_layer == port.now.link_layer && theirs.board_id == board) {
        poll.add(theirs.bits_per_second);
      }
    }
  }
  return poll;
}

std::uint64_t fastest_in_view(const NodeCase& node) {
  std::uint64_t fastest = 0;
  for (const PortCase& port : node.ports) fastest = std::max(fastest, active_rate(port));
  for (const PeerView& peer : node.mesh.peers) {
    if (!peer.facts) continue;
    for (const PortFacts& theirs : *peer.facts) fastest = std::max(fastest, theirs.bits_per_second);
  }
  return fastest;
}

// Peers built like this node know best: a port that is slower on all of them is slower by design.
std::optional<RateReference> rate_of_same_board(NodeCase& node, const PortCase& port) {
  if (!node.fastest_rate) node.fastest_rate = fastest_in_view(node);
  if (port.device.board_id.empty() || active_rate(port) >= *node.fastest_rate) return std::nullopt;
  RatePoll twins(active_rate(port));
  for (const Twin& twin : twins_of(node, port)) twins.add(twin.port.active ? twin.port.bits_per_second : 0);
  const bool by_twins = twins.voters() >= 2;
  const auto rate = (by_twins ? twins : poll_same_boards(node, port)).faster_rate();
  if (!rate) return std::nullopt;
  return RateReference{
      *rate, by_twins ? "the same port on most peers runs at" : "other ports of the same board model run at"};
}

std::optional<RateReference> rate_to_reach(NodeCase& node, const PortCase& port) {
  const std::uint64_t rate = active_rate(port);
  if (const auto gbps = node.policy.expect.rate_gbps) {
    const auto expected = static_cast<std::uint64_t>(std::llround(*gbps * 1e9));
    if (rate >= expected) return std::nullopt;
    // Once enough ports have the rate, the others are not the ones meant.
    const auto fast = std::count_if(node.ports.begin(), node.ports.end(), [expected](const PortCase& other) {
      return other.judged() && std::max(active_rate(other), other.past.best_bits_per_second) >= expected;
    });
    const auto wanted = node.policy.expect.active_ports;
    if (!wanted || fast < *wanted) return RateReference{expected, "expect.rate_gbps asks for"};
  }
  if (port.past.best_bits_per_second > rate)
    return RateReference{port.past.best_bits_per_second, "it has run at"};
  return rate_of_same_board(node, port);
}

// So that a restart does not put a node with a bad cable back in service.
void recall_link_errors(const NodeCase& node, PortCase& port) {
  if (std::exchange(port.memory.link_errors_recalled, true)) return;
  const RecentErrors& past = port.past.errors;
  const Duration age = std::chrono::abs(node.now.wall - past.latest);
  for (std::size_t kind = 0; kind < kLinkErrorKinds && age < 1h; ++kind) {
    const auto count = past.counts.find(kLinkErrors[kind].stored_as);
    const Instant then = node.now.steady - age;
    if (count != past.counts.end()) port.memory.link_errors[kind].add(count->second, then, then);
  }
}

void note_link_errors(const NodeCase& node, PortCase& port, bool rose) {
  RecentErrors& past = port.past.errors;
  past.counts.clear();
  for (std::size_t kind = 0; kind < kLinkErrorKinds; ++kind) {
    const std::uint64_t sum = port.memory.link_errors[kind].sum();
    if (sum > 0) past.counts[kLinkErrors[kind].stored_as] = sum;
  }
  if (rose) past.latest = std::chrono::floor<std::chrono::seconds>(node.now.wall);
}

}  // namespace

void judge_link_errors(NodeCase& node, PortCase& port) {
  recall_link_errors(node, port);
  bool rose = false;
  const auto unsteady = port.memory.outage.last_unsteady;
  const bool settled = !unsteady || node.now.steady - *unsteady > kLinkSettling;
  std::uint64_t errors = 0;  // the largest kind, since one fault shows in several
  std::uint64_t episodes = 0;
  for (std::size_t kind = 0; kind < kLinkErrorKinds; ++kind) {
    HourlyCount& count = port.memory.link_errors[kind];
    const std::uint64_t gain = port.step && settled ? (*port.step)[kLinkErrors[kind].measure] : 0;
    if (port.step) count.add(gain, port.step->from, port.step->to);
    rose = rose || gain > 0;
    std::uint64_t& largest = kLinkErrors[kind].is_episode ? episodes : errors;
    largest = std::max(largest, count.sum());
  }
  note_link_errors(node, port, rose);
  const auto above = [&node](std::uint64_t count, std::string_view threshold) {
    return count > 0 && static_cast<double>(count) > node.policy.threshold(Code::LinkErrors, threshold);
  };
  const bool critical = above(std::max(errors, episodes), "critical_per_hour");
  if (!critical && !above(errors, "warning_per_hour") && !above(episodes, "recoveries_per_hour")) return;

  Finding finding{
      .code = Code::LinkErrors,
      .severity = critical ? Severity::Critical : Severity::Warning,
      .scope = Scope::Node,
      .summary = fmt::format("The link of {} has physical errors.", port.name()),
      .advice = fmt::format("Clean or reseat the cable at both ends, and replace it if the errors go on. "
                            "After the repair, `rdmawatch retire --forget {}` clears the count.",
                            port.name())};
  for (std::size_t kind = 0; kind < kLinkErrorKinds; ++kind) {
    const std::uint64_t sum = port.memory.link_errors[kind].sum();
    if (sum > 0)
      finding.evidence.push_back(fmt::format("{} {} within the last hour", sum, kLinkErrors[kind].words));
  }
  node.report(port, std::move(finding));
}

void judge_saturation(NodeCase& node, const PortCase& port) {
  std::vector<std::string> stuck;
  for (const Counter& counter : port.now.counters) {
    if (counter.saturated) stuck.push_back(fmt::format("{} is at {}", counter.name.text(), counter.value));
  }
  if (stuck.empty()) return;
  node.report(port, {.code = Code::CounterSaturated,
                     .severity = Severity::Info,
                     .scope = Scope::Node,
                     .summary = fmt::format("{} has {} stuck at the ceiling, where new events do not show.",
                                            port.name(), stuck.size() == 1 ? "a counter" : "counters"),
                     .evidence = std::move(stuck),
                     .advice = fmt::format("Reset the counters as root: `perfquery -R -C {} -P {}`.",
                                           port.device.name, port.now.number)});
}

void judge_rate(NodeCase& node, const PortCase& port) {
  if (active_rate(port) == 0) return;
  const auto reference = rate_to_reach(node, port);
  if (!reference) return;
  const LinkRate& rate = *port.now.rate;
  std::string reading = "rate " + format_rate(rate.bits_per_second);
  if (rate.lanes)
    reading += fmt::format(" ({}X{}{})", *rate.lanes, rate.speed.empty() ? "" : " ", rate.speed);
  node.report(
      port,
      {.code = Code::LinkDegraded,
       .severity = Severity::Warning,
       .scope = Scope::Node,
       .summary = fmt::format("{} runs at {} instead of {}.", port.name(), format_rate(rate.bits_per_second),
                              format_rate(reference->bits_per_second)),
       .evidence = {reading,
                    fmt::format("{} {}", reference->source, format_rate(reference->bits_per_second))},
       .advice = "Reseat or replace the cable, and check the switch port's speed. If this rate is meant, "
                 "set expect.rate_gbps to it."});
}

}  // namespace rdmawatch
