#include "mesh/protocol/quality_meter.h"

#include <algorithm>

#include "mesh/protocol/limits.h"

namespace rdmawatch {
namespace {

constexpr int kBurstsOfALossyPath = 3;

}  // namespace

bool QualityMeter::wants_more_beats() const {
  return quality_.loss_bursts >= kBurstsOfALossyPath && beats_since_late_ >= 2;
}

void QualityMeter::add(Duration rtt) {
  track_loss(quality_.floor && rtt >= *quality_.floor + kBeatOverdue);
  if (samples_ == 0) recent_.fill(rtt);
  recent_[samples_++ % recent_.size()] = rtt;
  const Duration floor = *std::min_element(recent_.begin(), recent_.end());
  quality_.rtt = rtt;
  quality_.floor = floor;
  track_baseline(floor);
}

void QualityMeter::forget_recent() {
  quality_ = {.baseline = quality_.baseline};
  samples_ = 0;
  beats_since_late_ = 0;
}

// A step up in delay makes one run of late beats. Loss makes many, with timely beats between them.
void QualityMeter::track_loss(bool late) {
  if (!late && quality_.late_beats == 0) return;
  ++quality_.spell_beats;
  if (late) {
    ++quality_.late_beats;
    beats_since_late_ = 0;
    return;
  }
  if (++beats_since_late_ == 1) ++quality_.loss_bursts;
  // A short spell ends soon, and a long one survives a lucky run.
  const int fewest = quality_.loss_bursts >= kBurstsOfALossyPath ? 42 : 22;
  const int quiet_needed = std::clamp((quality_.spell_beats - beats_since_late_) / 2, fewest, 200);
  if (beats_since_late_ >= quiet_needed)
    quality_.loss_bursts = quality_.late_beats = quality_.spell_beats = 0;
}

// It falls quickly and rises slowly, and does not follow a fault.
void QualityMeter::track_baseline(Duration floor) {
  const Duration baseline = quality_.baseline.value_or(floor);
  if (floor <= baseline) {
    quality_.baseline = (baseline + floor) / 2;
  } else if (floor < 3 * baseline) {
    quality_.baseline = baseline + (floor - baseline) / 64;
  }
}

}  // namespace rdmawatch
