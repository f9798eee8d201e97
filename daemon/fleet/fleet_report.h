#pragma once

#include <string>
#include <vector>

#include "diagnosis/fleet/fleet_view.h"
#include "exporters/verdict.h"
#include "mesh/questions/inquiry.h"

namespace rdmawatch {

// Longer than it takes to give up on a node that is off, and short of 5 s.
inline constexpr Duration kFleetPatience = 4200ms;

// The answers to one round of `fleet`, and what they show.
struct FleetReport {
  explicit FleetReport(const std::vector<NodeAnswer>& answers);

  // By the worst cause; with none, unknown if any node is.
  [[nodiscard]] CheckLevel level() const;
  // As Slurm would name them.
  [[nodiscard]] std::string healthy_hosts() const;
  [[nodiscard]] std::string summary() const;  // "1 cause; of 4 nodes, 3 healthy, 1 faulty"
  [[nodiscard]] Json json() const;
  [[nodiscard]] Json json_with_rails() const;  // also each port's rail and state

  WallTime time = std::chrono::system_clock::now();
  std::vector<NodeSummary> nodes;
  std::vector<AnswerOutcome> outcomes;
  FleetView view;
};

std::string culprit_words(const FleetCause& cause);  // "gpu3 mlx5_0/1", "switch leaf2"

}  // namespace rdmawatch
