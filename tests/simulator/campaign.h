#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "simulator/fabric.h"

namespace rdmawatch::sim {

struct KindScore {
  int faults = 0;
  std::vector<Duration> named_after;  // of those that were named rightly
};

struct CampaignScore {
  std::map<std::string, KindScore> kinds;
  std::vector<std::string> missed;
  std::vector<std::string> wrongly_blamed;  // node findings on a healthy node, or a healthy culprit
  std::vector<std::string> not_cleared;
  std::vector<std::string> unexpected;  // any other finding above info that no fault calls for
};

// Rounds of random faults of every kind on a running fabric, `at_once` in each. The second fault of a
// round is always next door to the first, where the two can confuse each other most.
CampaignScore run_campaign(Fabric& fabric, int rounds, int at_once);

// Node findings and culprits, among the sightings, other than the guilty nodes.
std::vector<std::string> wrong_blame(const std::vector<Sighting>& sightings, const std::set<int>& guilty);

// Reboots every node, `at_once` at a time; a third of them with no goodbye.
void roll_reboots(Fabric& fabric, int at_once);

}  // namespace rdmawatch::sim
