#include "diagnosis/mesh/survey.h"

#include <algorithm>

namespace rdmawatch {

bool Contact::reached_others(const Observation& span) const {
  return std::any_of(others.begin(), others.end(), [&span](const Reach* other) {
    return other->seen.state == PathState::Up && overlap(other->seen, span);
  });
}

int Contact::count_others(PathState state) const {
  return static_cast<int>(std::count_if(others.begin(), others.end(),
                                        [state](const Reach* other) { return other->seen.state == state; }));
}

bool PortSurvey::reaches_peer() const {
  return std::any_of(contacts.begin(), contacts.end(), [](const Contact& contact) { return contact.up(); });
}

bool PortSurvey::shares_no_partition(const Contact& contact) const {
  return !local().pkeys.empty() && !contact.remote.pkeys.empty() &&
         !shared_pkey(local().pkeys, contact.remote.pkeys);
}

bool PortSurvey::is_peer(const std::string& name) const {
  return std::any_of(contacts.begin(), contacts.end(), [&name](const Contact& contact) {
    return contact.answering() && contact.peer.name == name;
  });
}

PortSurvey survey_port(const MeshView& view, const Policy& policy, const MeshPortView& port, Instant now) {
  PortSurvey survey{view, policy, port, now};
  survey.contacts.reserve(view.peers.size());
  for (const PathView& path : view.paths) {
    if (path.port_id != port.facts.id) continue;
    const auto peer = std::find_if(view.peers.begin(), view.peers.end(),
                                   [&path](const PeerView& each) { return each.name == path.peer; });
    if (peer == view.peers.end() || !peer->facts) continue;
    const PortFacts* remote = find_port(*peer->facts, path.peer_port_id);
    if (remote == nullptr) continue;
    survey.contacts.push_back({path, *peer, *remote});
    if (!peer->reach) continue;
    Contact& contact = survey.contacts.back();
    for (const Reach& reach : *peer->reach) {
      if (reach.port != remote->id) continue;
      if (reach.peer != view.self) {
        contact.others.push_back(&reach);
      } else if (reach.peer_port == port.facts.id) {
        contact.back = &reach;
      }
    }
  }
  return survey;
}

}  // namespace rdmawatch
