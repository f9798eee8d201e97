#include "diagnosis/mesh/port_rules.h"

#include <algorithm>

#include "diagnosis/mesh/mesh_findings.h"
#include "diagnosis/mesh/witnesses.h"

namespace rdmawatch {
namespace {

// One other port may fail at the same moment by chance. More have a common cause.
constexpr std::size_t kMostVictimsByChance = 1;
constexpr std::size_t kFewestWitnesses = 2;
// With half of the routes dead, this many labels all fail once in 4,000 times.
constexpr int kLabelsForPort = 12;

}  // namespace

bool is_unconnected(const PortSurvey& survey) {
  if (survey.port.role_is_set || survey.local().reached_peer || survey.reaches_peer()) return false;
  const auto& ports = survey.view.ports;
  if (std::none_of(ports.begin(), ports.end(), [](const auto& port) { return port.facts.reached_peer; }))
    return false;
  if (survey.contacts.empty()) return survey.port.tally.beats_failed > 0;
  std::size_t idle = 0;
  for (const Contact& contact : survey.contacts) {
    if (contact.path.seen.state == PathState::Failed && !contact.remote.reached_peer) ++idle;
  }
  const auto heard = std::count_if(survey.contacts.begin(), survey.contacts.end(),
                                   [](const Contact& contact) { return contact.answering(); });
  return 2 * idle > static_cast<std::size_t>(heard);
}

bool judge_cut_off_port(const PortSurvey& survey, std::vector<Finding>& findings) {
  const Testimony testimony = hear_peers(survey);
  const auto& failed = testimony.failed;
  if (failed.size() < 2) return testimony.undecided > 0 && survey.view.members > 1;
  // The peers that it reached have gone away, which is no sign that the port has failed since.
  if (testimony.outlived_failures && survey.local().fault == PortFault::None) return false;
  const bool alone = testimony.victims.size() <= kMostVictimsByChance;
  const bool surely_alone = testimony.victims.size() + testimony.undecided <= kMostVictimsByChance;
  const bool isolated = surely_alone && testimony.witnesses.size() >= kFewestWitnesses;
  if (!isolated && alone && testimony.undecided > 0) return true;
  if (testimony.witnesses.empty() && testimony.victims.empty() &&
      std::any_of(failed.begin(), failed.end(), [&survey](const Contact* contact) {
        return survey.port.tally.last_completed > contact->path.seen.last;
      })) {
    return false;
  }

  if (std::all_of(failed.begin(), failed.end(),
                  [&](const Contact* one) { return survey.shares_no_partition(*one); })) {
    findings.push_back(partition_apart(survey, testimony, isolated));
    return true;
  }
  const bool unresolved =
      std::all_of(failed.begin(), failed.end(), [](const Contact* one) { return one->unresolved(); });
  if (!isolated && unresolved) {
    for (const Contact* contact : failed) findings.push_back(address_unresolved(survey, *contact));
  } else if (!isolated) {
    findings.push_back(no_peer_reachable(survey, testimony));
  } else if (!survey.roce() || unresolved || testimony.labels >= kLabelsForPort ||
             survey.local().fault == PortFault::Own) {
    findings.push_back(port_isolated(survey, testimony));
    // Beats passed until the neighbour entries were lost, so the cause is narrower than a dead port.
    if (unresolved && failed.front()->path.worked) findings.push_back(no_address_resolves(survey, testimony));
  }
  return true;
}

}  // namespace rdmawatch
