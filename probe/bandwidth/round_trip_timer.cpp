#include "probe/bandwidth/round_trip_timer.h"

#include <algorithm>
#include <cerrno>
#include <vector>

#include "mesh/verbs/scratch.h"

namespace rdmawatch {
namespace {

constexpr int kTimerCompletions = 3;
constexpr std::size_t kFewestRoundTrips = 5;
constexpr std::size_t kMostRoundTrips = 1000;
constexpr Duration kRoundTripsTime = 100ms;

Duration median_round_trip(std::vector<Duration> times) {
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace

Result<RoundTripTimer> RoundTripTimer::create(ibv_context& context) {
  RoundTripTimer timer;
  ibv_device_attr_ex device{};
  if (ibv_query_device_ex(&context, nullptr, &device) == 0 && device.hca_core_clock != 0 &&
      device.completion_timestamp_mask != 0) {
    ibv_cq_init_attr_ex shape{.cqe = kTimerCompletions, .wc_flags = IBV_WC_EX_WITH_COMPLETION_TIMESTAMP};
    timer.stamped_ = ibv_create_cq_ex(&context, &shape);
    timer.kilohertz_ = device.hca_core_clock;
    timer.stamp_mask_ = device.completion_timestamp_mask;
  }
  timer.completions_.reset(timer.stamped_ != nullptr
                               ? ibv_cq_ex_to_cq(timer.stamped_)
                               : ibv_create_cq(&context, kTimerCompletions, nullptr, nullptr, 0));
  if (!timer.completions_) return allocation_error("cannot create a completion queue", errno);
  return timer;
}

std::optional<std::uint64_t> RoundTripTimer::adapter_ticks() const {
  ibv_values_ex values{.comp_mask = IBV_VALUES_MASK_RAW_CLOCK};
  if (stamped_ == nullptr || ibv_query_rt_values_ex(stamped_->context, &values) != 0) return std::nullopt;
  return static_cast<std::uint64_t>(values.raw_clock.tv_nsec);  // ticks, whatever its name says
}

Result<std::optional<std::uint64_t>> RoundTripTimer::poll() {
  ibv_wc completion{};
  std::uint64_t stamp = 0;
  int count = 0;
  if (stamped_ == nullptr) {
    count = ibv_poll_cq(completions_.get(), 1, &completion);
  } else if (ibv_poll_cq_attr plain{}; const int code = ibv_start_poll(stamped_, &plain)) {
    count = code == ENOENT ? 0 : -1;
  } else {
    count = 1;
    completion.status = stamped_->status;
    completion.vendor_err = ibv_wc_read_vendor_err(stamped_);
    if (completion.status == IBV_WC_SUCCESS) stamp = ibv_wc_read_completion_ts(stamped_);
    ibv_end_poll(stamped_);
  }
  if (count < 0) return Error{"the completion queue failed", EIO};
  if (count == 0) return std::optional<std::uint64_t>();
  if (completion.status != IBV_WC_SUCCESS) return failed_write(completion.status, completion.vendor_err);
  return std::optional(stamp);
}

Result<RoundTripTimer::Sample> RoundTripTimer::time_write(WriteLane& lane, const LoadClock& clock) {
  ibv_send_wr request = lane.request();
  request.send_flags = IBV_SEND_SIGNALED;
  ibv_send_wr* refused = nullptr;
  const Result<Instant> posted = clock();
  if (!posted) return posted.error();
  const std::optional<std::uint64_t> ticks = adapter_ticks();
  if (const int code = ibv_post_send(lane.queue_pair, &request, &refused))
    return Error::from_errno("cannot post a write", code);
  while (true) {
    const auto stamp = poll();
    if (!stamp) return stamp.error();
    const Result<Instant> now = clock();
    if (!now) return now.error();
    Sample sample{.on_host = *now - *posted};
    if (!stamp->has_value()) {
      if (sample.on_host > kCompletionPatience) return overdue_write();
      continue;
    }
    if (!ticks) return sample;
    const double seconds =
        static_cast<double>((**stamp - *ticks) & stamp_mask_) / (1e3 * static_cast<double>(kilohertz_));
    // The host's time encloses the adapter's. A stamp that says otherwise is not of the clock that was read.
    if (seconds > 0 && seconds <= to_seconds(sample.on_host)) sample.on_adapter = from_seconds(seconds);
    return sample;
  }
}

Result<Latency> RoundTripTimer::measure(WriteLane lane, const LoadClock& clock) {
  lane.source.length = sizeof(std::uint64_t);
  std::vector<Duration> on_host;
  std::vector<Duration> on_adapter;
  Duration spent{};
  while (on_host.size() < (spent < kRoundTripsTime ? kMostRoundTrips : kFewestRoundTrips) &&
         spent < kCompletionPatience / 2) {
    const Result<Sample> sample = time_write(lane, clock);
    if (!sample) return sample.error();
    spent += sample->on_host;
    on_host.push_back(sample->on_host);
    if (sample->on_adapter) on_adapter.push_back(*sample->on_adapter);
  }
  const bool by_adapter = 2 * on_adapter.size() > on_host.size();
  return Latency{median_round_trip(by_adapter ? on_adapter : on_host), by_adapter, median_round_trip(on_host),
                 kilohertz_};
}

}  // namespace rdmawatch
