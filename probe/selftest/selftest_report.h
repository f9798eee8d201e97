#pragma once

#include <string>
#include <vector>

#include "probe/selftest/assumptions.h"

namespace rdmawatch {

inline constexpr int kSelftestContradicted = 1;
inline constexpr int kSelftestCouldNotRun = 3;

struct SelftestReport {
  WallTime started;
  Duration took{};
  std::vector<SelftestNode> nodes;
  std::vector<Assumption> assumptions;
  bool loaded = false;  // any port at all

  [[nodiscard]] int count(TrialOutcome outcome) const;
  [[nodiscard]] int exit_code() const;
};

std::string selftest_text(const SelftestReport& report);  // plain also on a terminal, to be pasted
std::string selftest_json(const SelftestReport& report);

}  // namespace rdmawatch
