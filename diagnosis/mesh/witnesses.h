#pragma once

#include <string>
#include <vector>

#include "diagnosis/mesh/survey.h"

namespace rdmawatch {

// What the peers say about a port whose paths have all failed.
struct Testimony {
  std::vector<const Contact*> failed;  // one for each peer
  std::vector<std::string> witnesses;  // reached someone else while this port failed
  std::vector<std::string> victims;    // cut off too, peers or their peers
  int undecided = 0;                   // peers that may yet turn out to be either
  bool outlived_failures = false;      // the port went on working after the last of these paths failed
  int labels = 0;                      // flow labels that failed
};

Testimony hear_peers(const PortSurvey& survey);

// For a port that is not active: those that lost theirs with it, if enough to blame the fabric.
std::vector<std::string> lost_together(const PortSurvey& survey);

}  // namespace rdmawatch
