#include "diagnosis/mesh/path_rules.h"

#include <algorithm>
#include <optional>

#include "diagnosis/mesh/mesh_findings.h"
#include "diagnosis/mesh/rail_map.h"

namespace rdmawatch {
namespace {

// How long after a failure each kind of evidence has had time to arrive, at an adapter's slowest.
constexpr Duration kWaitForReverse = 4s;
constexpr Duration kWaitForSplit = 5s;
constexpr Duration kWaitForPeersVerdict = 8s;
constexpr Duration kWaitForThirdNode = 10s;

class LostPath {
 public:
  LostPath(const PortSurvey& survey, const Contact& contact)
      : survey_(survey), contact_(contact), seen_(contact.path.seen), age_(survey.now - seen_.since) {}

  [[nodiscard]] std::optional<Finding> judge() const {
    const bool they_reach = contact_.reached_others(seen_);
    const bool they_may_reach = contact_.count_others(PathState::Up) > 0;
    const bool we_reach =
        count_ours([this](const Contact& ours) { return ours.up() && overlap(ours.path.seen, seen_); }) > 0;
    // The first port to recover from a shared outage has yet to try its other paths again.
    const bool tried_while_working =
        we_reach || (survey_.reaches_peer() && contact_.remote.fault == PortFault::Own);
    if (contact_.remote.fault != PortFault::None && !they_may_reach && tried_while_working) {
      return peer_isolated(survey_, contact_, contact_.remote.fault);
    }
    if (!contact_.peer.reach) return std::nullopt;
    const RailMap map(survey_, contact_);
    if (apart_by_design(map)) return std::nullopt;
    if (they_reach && we_reach) return between_working_ports(map);
    if (!third_node_seen()) {
      const bool one_may_come =
          survey_.view.members > 1 && age_ < (contact_.path.worked ? kWaitForReverse : kWaitForThirdNode);
      return one_may_come ? std::nullopt : pair_fault(false);
    }
    // One end reaches no one, and will soon say whose fault that is.
    if (age_ < kWaitForPeersVerdict || (they_may_reach && !they_reach) ||
        (survey_.reaches_peer() && !we_reach)) {
      return std::nullopt;
    }
    return pair_fault(true);
  }

 private:
  // Among this port's paths to other nodes.
  template <typename Test>
  [[nodiscard]] std::ptrdiff_t count_ours(Test test) const {
    return std::count_if(survey_.contacts.begin(), survey_.contacts.end(),
                         [&](const Contact& ours) { return &ours.peer != &contact_.peer && test(ours); });
  }

  [[nodiscard]] bool third_node_seen() const {
    return !contact_.others.empty() || count_ours([](const Contact& ours) {
                                         return ours.up() || ours.failed() || ours.path.testing;
                                       }) > 0;
  }

  [[nodiscard]] bool others_fail() const {
    return contact_.count_others(PathState::Failed) > 0 ||
           count_ours([](const Contact& ours) { return ours.failed(); }) > 0;
  }

  // With a port down or missing at one end, the two that were left over may be of different rails.
  [[nodiscard]] bool paired_by_guess() const {
    std::size_t ours = 0;
    for (const MeshPortView& port : survey_.view.ports) {
      if (!port.left_out.empty()) continue;
      if (!port.facts.active) return true;
      ++ours;
    }
    const NodeFacts& theirs = *contact_.peer.facts;
    return ours != theirs.size() ||
           std::any_of(theirs.begin(), theirs.end(), [](const PortFacts& port) { return !port.active; });
  }

  // The two ports have never reached each other, the two nodes do, and nothing shows that the ports should.
  [[nodiscard]] bool apart_by_design(const RailMap& map) const {
    if (contact_.path.worked || !contact_.peer.reached || map.joined()) return false;
    if (paired_by_guess()) return true;
    if (survey_.port.role_is_set || survey_.port.was_split) return false;
    return !contact_.remote.reached_peer || others_fail() || !third_node_seen() ||
           (age_ < kWaitForSplit && !survey_.shares_no_partition(contact_));
  }

  [[nodiscard]] std::optional<Finding> between_working_ports(const RailMap& map) const {
    if (survey_.shares_no_partition(contact_) || map.joined()) return pair_fault(true);
    if (map.outdated() && survey_.now - seen_.last < kWaitForSplit) return std::nullopt;
    if (map.split()) {
      // A member that is reached again a moment later would have been wrongly counted out.
      const bool reports_fresh = contact_.peer.reach_asked > seen_.last;
      return reports_fresh && confirmed() ? std::optional(fabric_split(survey_, contact_, map))
                                          : std::nullopt;
    }
    // A member far off in the list shares no neighbour with us. If more fails there, its own neighbours know
    // better.
    if (age_ < kWaitForSplit || (!contact_.peer.neighbour && others_fail())) return std::nullopt;
    return pair_fault(true);
  }

  // A short outage of one port can fail a single round on a single path, but not two.
  [[nodiscard]] bool confirmed() const { return seen_.last > seen_.since || contact_.unresolved(); }

  [[nodiscard]] std::optional<Finding> pair_fault(bool third_node) const {
    if (survey_.shares_no_partition(contact_)) return partition_mismatch(survey_, contact_);
    if (contact_.unresolved()) return address_unresolved(survey_, contact_);
    if (!confirmed() || (survey_.roce() && contact_.path.labels_failed < kLabelsForPath)) return std::nullopt;
    const Reach* back = contact_.back;
    const bool back_failed = back != nullptr && back->seen.state == PathState::Failed;
    if (!back_failed && age_ < kWaitForReverse) return std::nullopt;
    if (back != nullptr && !back_failed) {
      if (back->seen.since > seen_.last) return std::nullopt;
      if (survey_.roce() && overlap(back->seen, seen_)) return path_partial(survey_, contact_);
    }
    Direction direction = Direction::Outbound;
    if (seen_.arrived) {
      direction = Direction::Inbound;
    } else if (back_failed && !back->seen.arrived) {
      direction = Direction::Both;
    }
    return path_broken(survey_, contact_, direction, third_node);
  }

  const PortSurvey& survey_;
  const Contact& contact_;
  const Observation& seen_;
  Duration age_;
};

}  // namespace

void judge_lost_path(const PortSurvey& survey, const Contact& contact, std::vector<Finding>& findings) {
  if (contact.failed()) {
    if (auto finding = LostPath(survey, contact).judge()) findings.push_back(std::move(*finding));
  } else if (contact.answering() && contact.path.peer_port_down_since &&
             contact.remote.fault != PortFault::None) {
    findings.push_back(peer_isolated(survey, contact, contact.remote.fault));
  }
}

}  // namespace rdmawatch
