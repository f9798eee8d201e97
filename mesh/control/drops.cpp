#include "mesh/control/drops.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <string>

namespace rdmawatch {

void DropLog::record(DropReason reason, std::string_view address, std::string_view detail, Instant now) {
  const auto index = static_cast<std::size_t>(reason);
  Tally& tally = tallies_.at(index);
  ++tally.count;
  if (tally.logged_at && now - *tally.logged_at < 1min) {
    ++tally.unlogged;
    return;
  }
  const std::string others =
      tally.unlogged == 0 ? "" : fmt::format("; {} more since the last such line", tally.unlogged);
  spdlog::warn("dropped a mesh connection with {} ({}): {}{}", address, kNames.at(index), detail, others);
  tally.unlogged = 0;
  tally.logged_at = now;
}

std::vector<DropCount> DropLog::counts() const {
  std::vector<DropCount> counts;
  counts.reserve(kNames.size());
  for (std::size_t index = 0; index < kNames.size(); ++index) {
    counts.push_back({std::string(kNames[index]), tallies_[index].count});
  }
  return counts;
}

}  // namespace rdmawatch
