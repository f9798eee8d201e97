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
