#include "diagnosis/local/timeout_log.h"

#include <algorithm>
#include <utility>

namespace rdmawatch {
namespace {

// The heartbeat charges a beat's timeouts up to two seconds before the port counts the last of them.
constexpr Duration kChargeLead = 2500ms;
// A daemon that was kept waiting charges them after the port has.
constexpr Duration kChargeLag = 1500ms;
// A shorter silence is a connection that is still retrying. It is less than the default poll interval, so
// that one flat reading is enough there.
constexpr Duration kShortestSilence = 750ms;
// Each beat is acknowledged, and the peer beats too. The rest is room for peers that beat faster.
constexpr double kPacketsReceivedPerBeat = 4;
constexpr double kVisitorPacketsPerSecond = 10;
// Total and multicast packets are read a moment apart, so their difference jitters with the multicast rate.
constexpr double kMulticastJitter = 0.02;

void cancel_out(std::uint64_t& left, std::uint64_t& right) {
  const std::uint64_t common = std::min(left, right);
  left -= common;
  right -= common;
}

struct Arrivals {
  double unicast = 0;
  double allowance = 0;  // for the heartbeat, and for jitter
  Duration span{};

  // As many packets as timeouts could be an answer to each retransmission.
  [[nodiscard]] bool silent(const SilenceLimits& limits, std::uint64_t timeouts) const {
    const double excess = unicast - allowance;
    return span >= kShortestSilence && excess <= limits.stray_packets &&
           excess < static_cast<double>(timeouts);
  }
};

}  // namespace

void TimeoutLog::settle_with_heartbeat(Step& step) {
  for (Step& earlier : steps_) {
    if (step.from - earlier.to <= kChargeLead) cancel_out(earlier.credit, step.timeouts);
  }
  cancel_out(step.credit, step.timeouts);
  for (Step& earlier : steps_) {
    if (step.from - earlier.to <= kChargeLag) cancel_out(step.credit, earlier.timeouts);
  }
}

void TimeoutLog::start(const HeartbeatTally* beats) {
  if (std::exchange(started_, true)) return;
  charged_.take(0);  // what was charged just before this reading may show in the next
  beat_packets_.take(beats != nullptr ? beats->packets_sent : 0);
}

std::uint64_t TimeoutLog::record(const CounterStep& counters, const HeartbeatTally* beats) {
  Step step{.from = counters.from, .to = counters.to, .timeouts = counters[Measure::AckTimeouts]};
  step.charged = step.credit = charged_.take(beats != nullptr ? beats->ack_timeouts : 0);
  step.beat_packets = beat_packets_.take(beats != nullptr ? beats->packets_sent : 0);
  step.sent = counters[Measure::TransmittedPackets];
  step.multicast = static_cast<std::int64_t>(counters[Measure::MulticastReceivedPackets]);
  step.unicast = static_cast<std::int64_t>(counters[Measure::ReceivedPackets]) - step.multicast;
  step.blind = !counters.has(Measure::ReceivedPackets);

  const double per_second = static_cast<double>(step.unicast) / to_seconds(step.to - step.from);
  const bool traffic_fell = per_second < earlier_unicast_per_second_;
  earlier_unicast_per_second_ = per_second;
  if (steps_.empty() && step.timeouts == 0 && step.charged == 0) return 0;

  settle_with_heartbeat(step);
  const bool sudden =
      std::none_of(steps_.begin(), steps_.end(), [](const Step& it) { return it.timeouts > 0; });
  step.cut_off = (sudden && traffic_fell) || counters[Measure::RetriesExceeded] > step.charged;
  steps_.push_back(step);
  return step.timeouts;
}

void TimeoutLog::forget_before(Instant start) {
  const auto first = std::find_if(steps_.begin(), steps_.end(), [&](const Step& step) {
    const bool owed = step.credit > 0 && steps_.back().to - step.to <= kChargeLead;
    return owed || (step.to > start && (step.timeouts > 0 || step.charged > 0));
  });
  steps_.erase(steps_.begin(), first);
}

void TimeoutLog::forget_timeouts() {
  for (Step& step : steps_) step.timeouts = 0;
}

// Quick retries can all fall between two readings, together with the last of the traffic. Such a step starts
// a silence only if the timeouts go on, or if it looks cut off: a lossy job that ends looks much the same.
std::optional<Silence> TimeoutLog::silence(const SilenceLimits& limits) const {
  std::uint64_t own = 0;
  for (const Step& step : steps_) own += step.charged;

  std::optional<Silence> longest;
  Silence run{.own_timeouts = own};
  Arrivals since;
  for (auto step = steps_.rbegin(); step != steps_.rend() && !step->blind; ++step) {
    const Arrivals after = since;
    const bool went_on = run.timeouts > 0;
    since.unicast += static_cast<double>(step->unicast);
    since.allowance += kMulticastJitter * static_cast<double>(step->multicast);
    since.span += step->to - step->from;
    if (limits.allow_for_beats) {
      since.allowance += kPacketsReceivedPerBeat * static_cast<double>(step->beat_packets) +
                         kVisitorPacketsPerSecond * to_seconds(step->to - step->from);
    }
    if (!went_on) run.last_seen = step->to;
    run.timeouts += step->timeouts;
    run.sent += step->sent;
    // While the heartbeat's share dominates, an error in its bound could make up the rest.
    if (step->timeouts == 0 || static_cast<double>(run.timeouts) < limits.timeouts || run.timeouts < own) {
      continue;
    }
    const bool throughout = since.silent(limits, run.timeouts);
    if (!throughout && !((went_on || step->cut_off) && after.silent(limits, run.timeouts))) continue;
    longest = run;
    longest->from = step->from;
    longest->first_seen = step->to;
    longest->to = steps_.back().to;
    longest->received = static_cast<std::uint64_t>(std::max(0.0, throughout ? since.unicast : after.unicast));
  }
  return longest;
}

}  // namespace rdmawatch
