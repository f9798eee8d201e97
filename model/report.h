#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/finding.h"
#include "model/maintenance.h"
#include "model/mesh_view.h"
#include "model/node_snapshot.h"
#include "model/port_assessment.h"

namespace rdmawatch {

// Where alerts send their readers. The anchors are the codes of findings.
struct RunbookLink {
  std::string url;      // empty if the daemon has no TCP address and the settings name no copy
  bool is_own = false;  // this daemon serves it
};

// What the status page may offer besides this node.
struct PageOffers {
  std::string node_url;  // of another member's page, with {node} for its host
  bool fleet = false;
};

struct ProcessUsage {
  std::optional<std::uint64_t> virtual_bytes;
  std::optional<std::uint64_t> resident_bytes;
  std::optional<std::uint64_t> open_descriptors;
};

// Everything known of a node at one moment: what every exporter and command presents.
struct Report {
  std::string node;
  Moment now;
  NodeSnapshot snapshot;
  std::string sysfs;  // the canonical root of the tree that the daemon reads
  MeshView mesh;
  std::optional<WallTime> released_until;  // while the devices are released for a driver reload
  Maintenance maintenance;
  std::vector<PortAssessment> assessments;
  std::vector<MissingPort> missing_ports;
  std::vector<Finding> findings;  // the worst first
  std::string starting;           // what a daemon that has just started has yet to learn
  // Trouble of the daemon's own, such as a state file that cannot be written or a bad peers file.
  std::vector<std::string> notices;
  // Only for the Unix socket and the commands; never served over TCP.
  std::vector<QueuePairOwner> queue_pair_owners;
  bool job_names_over_http = false;  // those of the findings, also in the metrics
  RunbookLink runbook;
  PageOffers page;
  ProcessUsage process;  // the daemon's own
};

}  // namespace rdmawatch
