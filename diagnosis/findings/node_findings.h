#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/finding.h"
#include "model/node_snapshot.h"

// The findings about one node that the daemon, `explain` and `probe` share. Each function decides the
// severity, scope, summary and advice. Its caller adds the device, the port and the evidence.
namespace rdmawatch {

struct DownPort {
  std::string name;  // "mlx5_0/1", or words that start a sentence: "The port that a program was to use"
  bool ethernet = false;
  bool disabled = false;               // by an administrator
  std::vector<std::string> lost_with;  // the peers that lost a port at the same time
  std::string peer;                    // whose port it is, if not this node's
};
Finding port_down_finding(const DownPort& port);

// `only_here`: a subnet manager has configured the node's other ports, and this rail on its peers.
Finding no_subnet_manager_finding(std::string_view port, bool only_here = false);

Finding link_degraded_finding(std::string_view port, std::uint64_t bits_per_second, std::uint64_t expected);

Finding no_usable_gid_finding(std::string_view port, std::string_view netdev);
// `gid` describes ours, of whose kind the peer's port has none.
Finding no_matching_gid_finding(std::string_view peer_port, std::string_view gid);

// `device` is empty when only a program's message shows the problem.
Finding verbs_unavailable_finding(std::string_view device, VerbsProblem problem);

// `error` is what the verbs call or the completion said, and becomes the evidence.
Finding queue_pair_failed_finding(std::string_view port, std::string error);

Finding device_missing_finding(std::string device, std::string summary, std::string advice);

enum class NoDeviceIn : std::uint8_t { Sysfs, Settings, Program };
Finding no_rdma_device_finding(NoDeviceIn where);

struct LowMemlock {
  std::optional<std::uint64_t> bytes;  // the limit, if there is just one to name
  bool refused = false;                // a program has failed to lock memory
  bool of_launcher = false;            // the limit is that of a service that starts jobs
};
Finding memlock_low_finding(const LowMemlock& limit);
std::string format_memlock(std::uint64_t bytes);  // "64 KiB"

// `active_ports` are known to have a subnet manager, and may be none.
enum class ManagementFailure : std::uint8_t { SaQueries, MulticastOnly, Either };
Finding management_unavailable_finding(const std::vector<std::string>& active_ports, ManagementFailure what);

// `node` is the one that differs from most, and empty when the nodes only differ from each other.
Finding inventory_differs_finding(const std::string& node, const std::vector<std::string>& settings);

// Puts a finding about the fabric down to this switch, unless the name is empty.
Finding at_switch(const std::string& name, Finding finding);

}  // namespace rdmawatch
