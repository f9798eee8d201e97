#pragma once

#include <span>
#include <vector>

#include "model/mesh_view.h"
#include "model/policy.h"

namespace rdmawatch {

// Whether both were seen to hold at one moment.
inline bool overlap(const Observation& one, const Observation& other) {
  return one.since <= other.last && other.since <= one.last;
}

// One path, with what its far end reports.
struct Contact {
  const PathView& path;
  const PeerView& peer;
  const PortFacts& remote;
  const Reach* back = nullptr;       // the same path, as the peer tests it
  std::vector<const Reach*> others;  // the far port's paths to other nodes

  [[nodiscard]] bool up() const { return path.seen.state == PathState::Up; }
  [[nodiscard]] bool answering() const { return peer.state == PeerState::Answering; }
  [[nodiscard]] bool failed() const { return answering() && path.seen.state == PathState::Failed; }
  [[nodiscard]] bool unresolved() const { return path.cause != FailureCause::NoAcknowledgement; }
  // The far port reached a third node during `span`.
  [[nodiscard]] bool reached_others(const Observation& span) const;
  [[nodiscard]] int count_others(PathState state) const;
};

// The evidence on one local port.
struct PortSurvey {
  const MeshView& view;
  const Policy& policy;
  const MeshPortView& port;
  Instant now;
  std::vector<Contact> contacts;

  [[nodiscard]] const PortFacts& local() const { return port.facts; }
  [[nodiscard]] bool roce() const { return port.facts.link_layer == LinkLayer::Ethernet; }
  [[nodiscard]] bool reaches_peer() const;
  [[nodiscard]] bool shares_no_partition(const Contact& contact) const;
  [[nodiscard]] bool is_peer(const std::string& name) const;
};

PortSurvey survey_port(const MeshView& view, const Policy& policy, const MeshPortView& port, Instant now);

}  // namespace rdmawatch
