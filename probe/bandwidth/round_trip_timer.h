#pragma once

#include <cstdint>
#include <optional>

#include "mesh/verbs/owners.h"
#include "probe/bandwidth/write_stream.h"

namespace rdmawatch {

struct Latency {
  Duration round_trip{};  // the median, from posting a small write to its completion
  bool by_adapter_clock = false;
  Duration on_host{};                 // the same median by the host's clock
  std::uint64_t clock_kilohertz = 0;  // zero if the adapter offers no stamps
};

// Times writes one by one, on a completion queue of its own. An adapter that stamps its completions leaves
// out the time until this thread sees them.
class RoundTripTimer {
 public:
  static Result<RoundTripTimer> create(ibv_context& context);

  [[nodiscard]] ibv_cq& completions() const { return *completions_; }
  Result<Latency> measure(WriteLane lane, const LoadClock& clock);

 private:
  struct Sample {
    Duration on_host{};
    std::optional<Duration> on_adapter;
  };

  Result<Sample> time_write(WriteLane& lane, const LoadClock& clock);
  [[nodiscard]] std::optional<std::uint64_t> adapter_ticks() const;
  // Empty until there is a completion; then its stamp, if the queue has them.
  Result<std::optional<std::uint64_t>> poll();

  CompletionQueueOwner completions_;
  ibv_cq_ex* stamped_ = nullptr;  // the same queue, if it has timestamps
  std::uint64_t kilohertz_ = 0;
  std::uint64_t stamp_mask_ = 0;
};

}  // namespace rdmawatch
