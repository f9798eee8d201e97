#include "diagnosis/mesh/rail_map.h"

#include <algorithm>

#include "model/text.h"

namespace rdmawatch {

RailMap::RailMap(const PortSurvey& survey, const Contact& failed) {
  vertex(survey.view.self, survey.local().id);
  vertex(failed.peer.name, failed.remote.id);
  for (const Contact& contact : survey.contacts) {
    const std::size_t peer = vertex(contact.peer.name, contact.remote.id);
    add_edge(kNearEnd, peer, contact.path.seen, failed.path.seen);
    for (const Reach* other : contact.others) {
      add_edge(peer, vertex(other->peer, other->peer_port), other->seen, failed.path.seen);
    }
  }
}

std::size_t RailMap::vertex(std::string_view node, PortId port) {
  const auto [entry, added] = vertices_.try_emplace({node, port}, parents_.size());
  if (added) parents_.push_back(entry->second);
  return entry->second;
}

void RailMap::add_edge(std::size_t from, std::size_t to, const Observation& seen,
                       const Observation& failure) {
  if (seen.state == PathState::Failed) failed_edges_.emplace_back(from, to);
  if (seen.state != PathState::Up) return;
  if (overlap(seen, failure)) {
    parents_[group_of(to)] = group_of(from);
  } else if (seen.since > failure.last) {
    outdated_ = true;
  }
}

std::size_t RailMap::group_of(std::size_t vertex) const {
  while (parents_[vertex] != vertex) vertex = parents_[vertex];
  return vertex;
}

bool RailMap::split() const {
  if (joined()) return false;
  const std::size_t near = group_of(kNearEnd);
  const std::size_t far = group_of(kFarEnd);
  std::vector<std::pair<std::size_t, std::size_t>> crossing;
  for (auto [from, to] : failed_edges_) {
    if (group_of(from) == far) std::swap(from, to);
    if (group_of(from) != near || group_of(to) != far) continue;
    for (const auto& [other_from, other_to] : crossing) {
      if (other_from != from && other_to != to) return true;
    }
    crossing.emplace_back(from, to);
  }
  return false;
}

std::vector<std::string> RailMap::names_in(std::size_t group) const {
  std::vector<std::string> names;
  for (const auto& [key, index] : vertices_) {
    if (group_of(index) == group && (names.empty() || names.back() != key.first))
      names.emplace_back(key.first);
  }
  std::sort(names.begin(), names.end(), natural_less);
  return names;
}

}  // namespace rdmawatch
