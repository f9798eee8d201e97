#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "probe/bandwidth/bandwidth_rounds.h"
#include "probe/probe.h"
#include "probe/selftest/node_reading.h"

// From what two nodes measured, to an outcome for each assumption about hardware. No I/O.
namespace rdmawatch {

struct SelftestEvidence {
  std::vector<SelftestNode> before;  // this node, then the peer
  std::vector<SelftestNode> after;   // the same, once the load has ended
  BandwidthResult load;
  bool forced = false;
  std::vector<Step> steps;  // of a probe from this node
};

enum class TrialOutcome : std::uint8_t { Confirmed, Contradicted, NotTried };
std::string_view name_of(TrialOutcome outcome);  // "not_tried"

struct AssumptionCheck {
  std::string node;  // whose figures these are
  std::string port;  // empty for the whole node
  TrialOutcome outcome = TrialOutcome::NotTried;
  std::string detail;  // what was measured, and why it was not tried
};

struct Assumption {
  std::string name;
  std::string statement;
  std::vector<AssumptionCheck> checks;  // never empty
};

std::vector<Assumption> judge_assumptions(const SelftestEvidence& evidence);

}  // namespace rdmawatch
