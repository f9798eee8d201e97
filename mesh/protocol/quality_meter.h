#pragma once

#include <array>
#include <cstdint>

#include "model/mesh_view.h"

namespace rdmawatch {

// Reads delay and loss out of a path's round trips.
class QualityMeter {
 public:
  void add(Duration rtt);
  // After an outage, whose edges look like loss. The baseline stays.
  void forget_recent();

  // A lossy path seems to have recovered. At 10 % loss, one run of 22 timely beats in a hundred is luck, and
  // twice the beats tell in the same time.
  [[nodiscard]] bool wants_more_beats() const;
  [[nodiscard]] const PathQuality& quality() const { return quality_; }

 private:
  void track_loss(bool late);
  void track_baseline(Duration floor);

  std::array<Duration, 8> recent_{};
  std::uint64_t samples_ = 0;
  int beats_since_late_ = 0;
  PathQuality quality_;
};

}  // namespace rdmawatch
