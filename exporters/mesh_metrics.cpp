#include <cstddef>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "exporters/labelled_ports.h"
#include "exporters/metrics.h"

namespace rdmawatch {
namespace {

// Beyond the standing neighbours', so that the number of series does not grow with the fleet.
constexpr std::size_t kMaxExtraPaths = 32;
constexpr std::size_t kMaxAbsentPeers = 32;

struct ExportedPaths {
  std::vector<std::pair<const PathView*, Labels>> paths;
  std::size_t omitted = 0;
};

// The sweep's healthy paths are left out: in time they would leave series for every pair of nodes.
ExportedPaths exported_paths(const MeshView& mesh) {
  std::set<std::string_view> neighbours;
  for (const PeerView& peer : mesh.peers) {
    if (peer.neighbour) neighbours.insert(peer.name);
  }
  ExportedPaths exported;
  std::size_t extra = 0;
  for (const PathView& path : mesh.paths) {
    if (!neighbours.contains(path.peer)) {
      if (path.seen.state != PathState::Failed && !path.defect) continue;
      if (++extra > kMaxExtraPaths) {
        ++exported.omitted;
        continue;
      }
    }
    exported.paths.emplace_back(&path, port_labels(path.device, path.port)
                                           .add("peer", path.peer)
                                           .add("peer_device", path.peer_device)
                                           .add("peer_port", path.peer_port));
  }
  return exported;
}

void write_paths(MetricText& text, const MeshView& mesh) {
  const auto [paths, omitted] = exported_paths(mesh);
  text.gauge("rdmawatch_path_up", "1 when beats complete, 0 when they fail; absent while unknown.");
  for (const auto& [path, labels] : paths) {
    if (path->seen.state != PathState::Unknown) text.sample(labels, path->seen.state == PathState::Up);
  }
  text.gauge("rdmawatch_path_rtt_seconds", "The latest round trip of a path that is up.");
  for (const auto& [path, labels] : paths) {
    if (path->seen.state == PathState::Up && path->quality.rtt) {
      text.sample(labels, to_seconds(*path->quality.rtt));
    }
  }
  text.counter("rdmawatch_path_beats_sent_total", "Beats sent on the path.");
  for (const auto& [path, labels] : paths) text.sample(labels, path->beats_sent);
  text.counter("rdmawatch_path_beats_failed_total", "Beats on the path that were never acknowledged.");
  for (const auto& [path, labels] : paths) text.sample(labels, path->beats_failed);
  text.gauge("rdmawatch_paths_omitted", "Failing paths that are known but have no series.")
      .sample({}, omitted);
  text.counter("rdmawatch_paths_not_kept_total",
               "Failing paths that the sweep found and had no room to keep.")
      .sample({}, mesh.failures_not_kept);
}

void write_heartbeat(MetricText& text, const MeshView& mesh) {
  std::vector<std::pair<const HeartbeatTally*, Labels>> ports;
  for (const MeshPortView& port : mesh.ports) {
    if (port.left_out.empty() || port.tally.beats_sent > 0) {
      ports.emplace_back(&port.tally, port_labels(port.facts.device, port.facts.port));
    }
  }
  text.counter("rdmawatch_heartbeat_beats_sent_total", "Beats sent from the port, to any peer.");
  for (const auto& [tally, labels] : ports) text.sample(labels, tally->beats_sent);
  text.counter("rdmawatch_heartbeat_beats_failed_total", "Beats from the port that were never acknowledged.");
  for (const auto& [tally, labels] : ports) text.sample(labels, tally->beats_failed);
  text.counter("rdmawatch_heartbeat_transmitted_packets_total", "Packets of beats, without retransmissions.");
  for (const auto& [tally, labels] : ports) text.sample(labels, tally->packets_sent);
  text.counter("rdmawatch_heartbeat_ack_timeouts_total",
               "An upper bound on the ACK timeouts that beats caused.");
  for (const auto& [tally, labels] : ports) text.sample(labels, tally->ack_timeouts);
  text.histogram("rdmawatch_heartbeat_rtt_seconds", "Round trips of the port's beats.");
  for (const auto& [tally, labels] : ports) {
    text.distribution(labels, RttHistogram::kBoundsSeconds, tally->rtt.counts, tally->rtt.sum_seconds);
  }
}

void write_members(MetricText& text, const MeshView& mesh) {
  text.gauge("rdmawatch_peer_agent_up", "1 when a neighbour's daemon answers over TCP, else 0.");
  std::size_t absent = 0;
  for (const PeerView& peer : mesh.peers) {
    if (!peer.neighbour || peer.state == PeerState::Connecting) continue;
    const bool up = peer.state == PeerState::Answering;
    if (up || ++absent <= kMaxAbsentPeers) text.sample(Labels().add("peer", peer.name), up);
  }
  text.gauge("rdmawatch_mesh_members", "Nodes in the peer list, without this one.").sample({}, mesh.members);
  text.gauge("rdmawatch_mesh_members_covered", "Members that have been tested at least once.")
      .sample({}, mesh.members_covered);
  text.gauge("rdmawatch_mesh_queue_pairs", "Queue pairs that the heartbeat holds.")
      .sample({}, mesh.queue_pairs);
  text.gauge("rdmawatch_mesh_connections", "Open control connections.").sample({}, mesh.connections);
  text.counter("rdmawatch_mesh_dropped_connections_total", "Control connections that this node dropped.");
  for (const DropCount& dropped : mesh.dropped_connections) {
    text.sample(Labels().add("reason", dropped.reason), dropped.count);
  }
}

}  // namespace

void write_mesh_metrics(MetricText& text, const MeshView& mesh) {
  if (!mesh.enabled) return;
  write_paths(text, mesh);
  write_heartbeat(text, mesh);
  write_members(text, mesh);
}

}  // namespace rdmawatch
