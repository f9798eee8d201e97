#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/finding.h"
#include "model/host_snapshot.h"
#include "model/maintenance.h"
#include "model/result.h"
#include "model/signals.h"

namespace rdmawatch {

// The daemon's /api/v1/status, as far as `status` and `check` use it.
struct DaemonStatus {
  struct Tested {
    std::string name;
    int value = 0;
    std::string source;
  };
  struct Port {
    std::string device;
    int port = 0;
    std::string state;
    std::string physical_state;
    std::string link_layer;
    std::uint64_t bits_per_second = 0;
    std::string address;
    std::string role;
    std::string reason;
    std::string bond;      // "bond0: eth0 up, eth1 down"
    std::string left_out;  // why it is not in the mesh
    std::vector<Tested> tested;
    std::string switch_name;
    std::string switch_source;
  };
  struct Gpu {
    std::string pci_address;
    std::vector<std::string> nearest_devices;
    std::string distance;
    std::string iommu;
  };
  struct Peer {
    std::string name;
    std::string state;
    std::string detail;
    std::optional<WallTime> maintenance_until;
  };
  struct Path {
    std::string device;
    int port = 0;
    std::string peer;
    std::string peer_device;
    int peer_port = 0;
    std::string state;
    std::string note;
    std::optional<Duration> rtt;
    std::vector<int> dropped_traffic_classes;
    bool worked = false;
  };

  std::string text;  // the whole document
  std::string node;
  std::string version;
  std::string sysfs;
  WallTime time;
  std::string verdict;
  // An older daemon gives none of these three.
  std::string health;
  std::string headline;
  std::string detail;
  std::optional<WallTime> released_until;
  Maintenance maintenance;
  bool meshed = false;
  std::uint64_t members = 0;
  std::uint64_t members_covered = 0;
  std::uint64_t members_mapped = 0;
  std::vector<Port> ports;
  std::vector<std::string> missing_ports;
  std::vector<Gpu> gpus;
  std::vector<Peer> peers;
  std::vector<Path> paths;
  std::vector<Finding> findings;
  bool has_unknown_findings = false;  // of a newer daemon; a notice has each
  std::vector<QueuePairOwner> owners;
  std::vector<std::string> notices;
  std::optional<std::vector<SignalGap>> signal_gaps;  // an older daemon does not say

  [[nodiscard]] bool hears_a_peer() const;
};

Result<DaemonStatus> parse_daemon_status(std::string_view text);
// When no daemon is there, the error's code is ENOENT or ECONNREFUSED.
Result<DaemonStatus> fetch_daemon_status(const std::string& socket, Duration patience);
bool means_no_daemon(const Error& error);

struct PathCount {
  int up = 0;
  int failed = 0;
  int all = 0;

  void add(const DaemonStatus::Path& path);
};
PathCount paths_of_port(const DaemonStatus& status, const std::string& device, int port);

}  // namespace rdmawatch
