#include "diagnosis/mesh/witnesses.h"

#include <algorithm>
#include <set>

#include "model/text.h"

namespace rdmawatch {
namespace {

// Polls, pings and an adapter's retries spread one event over this long.
constexpr Duration kSameMoment = 5s;
constexpr Duration kWaitForReports = 5s;
constexpr Duration kWaitForTests = 10s;
// Longer than beats that were in flight together can lie apart.
constexpr Duration kOutlived = 2s;
// After a shared outage the ports come back one by one, and the last is no more to blame than the first.
constexpr Duration kRecoverySpread = 20s;

using Names = std::set<std::string, decltype(&natural_less)>;

bool same_moment(Instant one, Instant other) { return std::chrono::abs(one - other) <= kSameMoment; }

// Nodes beyond our peers that these lost at about `moment`, and that none of them reaches.
void add_lost_beyond(const PortSurvey& survey, Instant moment, Names& lost) {
  Names reached(natural_less);
  Names beyond(natural_less);
  for (const Contact& contact : survey.contacts) {
    // A peer that is cut off itself has lost everyone, which says nothing of them.
    if (!contact.reached_others({.since = moment, .last = survey.now})) continue;
    for (const Reach* other : contact.others) {
      if (other->seen.state == PathState::Up && other->seen.last >= moment) reached.insert(other->peer);
      if (other->seen.state == PathState::Failed && same_moment(other->seen.since, moment)) {
        beyond.insert(other->peer);
      }
    }
  }
  for (const std::string& name : beyond) {
    if (!reached.contains(name) && !survey.is_peer(name)) lost.insert(name);
  }
}

bool has_just_recovered(const Contact& contact, Instant began, Instant now) {
  const Instant recently = std::max(began, now - kRecoverySpread);
  return contact.count_others(PathState::Up) > 0 &&
         !contact.reached_others({.since = Instant::min(), .last = recently});
}

enum class Role : std::uint8_t { Witness, Victim, Bystander, Undecided };

// `cut` is the first moment at which every path of ours is known to have failed, and `began` about when
// most of them did.
Role role_of(const PortSurvey& survey, const Contact& contact, Instant cut, Instant began) {
  const Instant now = survey.now;
  if (const auto down = contact.path.peer_port_down_since) {
    return same_moment(*down, began) ? Role::Victim : Role::Bystander;
  }
  if (!contact.failed())
    return contact.path.testing && now - began < kWaitForTests ? Role::Undecided : Role::Bystander;
  const bool patient = now - cut < kWaitForReports;
  if (!contact.peer.reach || contact.peer.reach_asked < cut)
    return patient ? Role::Undecided : Role::Bystander;
  if (survey.local().fault == PortFault::Shared && has_just_recovered(contact, began, now))
    return Role::Victim;
  if (contact.reached_others({.since = cut, .last = contact.path.seen.last})) return Role::Witness;
  const bool own_older_fault =
      contact.remote.fault == PortFault::Own && contact.path.seen.since < began - kSameMoment;
  if (own_older_fault) return Role::Bystander;
  if (contact.count_others(PathState::Up) > 0) return patient ? Role::Undecided : Role::Victim;
  if (contact.count_others(PathState::Failed) > 0) return Role::Victim;
  return patient && contact.remote.reached_peer ? Role::Undecided : Role::Bystander;
}

}  // namespace

Testimony hear_peers(const PortSurvey& survey) {
  Testimony testimony;
  std::vector<Instant> starts;
  const Instant worked = survey.port.tally.last_completed.value_or(Instant::min());
  for (const Contact& contact : survey.contacts) {
    if (!contact.failed()) continue;
    starts.push_back(contact.path.seen.since);
    testimony.labels += contact.path.labels_failed;
    const bool counted = !testimony.failed.empty() && &testimony.failed.back()->peer == &contact.peer;
    if (!counted) testimony.failed.push_back(&contact);
  }
  if (starts.empty()) return testimony;
  std::sort(starts.begin(), starts.end());
  const Instant began = starts[starts.size() / 2];
  const Instant cut = std::max(starts.back(), worked);
  testimony.outlived_failures = worked > starts.back() + kOutlived;

  Names witnesses(natural_less);
  Names victims(natural_less);
  for (const Contact& contact : survey.contacts) {
    if (!contact.answering()) continue;
    // A failure from before our last acknowledged beat shows nothing about the port.
    if (contact.failed() && contact.path.seen.last < worked) continue;
    switch (role_of(survey, contact, cut, began)) {
      case Role::Witness: witnesses.insert(contact.peer.name); break;
      case Role::Victim: victims.insert(contact.peer.name); break;
      case Role::Undecided: ++testimony.undecided; break;
      case Role::Bystander: break;
    }
  }
  for (const PeerView& peer : survey.view.peers) {
    // When daemons restart together, the one peer that this port reaches may be the last to come back.
    const bool may_be_starting =
        !peer.ever_answered && survey.local().reached_peer && worked == Instant::min();
    const bool awaited = peer.state == PeerState::Connecting || may_be_starting;
    if (awaited && survey.now - began < kWaitForTests) ++testimony.undecided;
  }
  add_lost_beyond(survey, began, victims);
  testimony.witnesses.assign(witnesses.begin(), witnesses.end());
  testimony.victims.assign(victims.begin(), victims.end());
  return testimony;
}

std::vector<std::string> lost_together(const PortSurvey& survey) {
  const std::optional<Instant> down = survey.port.down_since;
  Names lost(natural_less);
  bool seen_together = false;
  for (const Contact& contact : survey.contacts) {
    if (!contact.answering() || contact.remote.active) continue;
    const std::optional<Instant> theirs = contact.path.peer_port_down_since;
    const bool together = down && theirs && same_moment(*down, *theirs);
    // After a restart there are no times to compare.
    const bool untimed = !(down && theirs) && contact.remote.reached_peer;
    if (together || untimed) lost.insert(contact.peer.name);
    seen_together = seen_together || together || (untimed && contact.remote.fault == PortFault::Shared);
  }
  if (down) add_lost_beyond(survey, *down, lost);
  if (!seen_together && lost.size() < 2) return {};
  return {lost.begin(), lost.end()};
}

}  // namespace rdmawatch
