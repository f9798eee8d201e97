#include "diagnosis/local/roles.h"

#include <algorithm>
#include <functional>

#include "diagnosis/local/expected_ports.h"
#include "diagnosis/local/port_groups.h"
#include "model/device_kind.h"

namespace rdmawatch {
namespace {

bool matches_port(const std::string& glob, const std::string& device, int port) {
  return matches_any({glob}, device) || matches_any({glob}, port_name(device, port));
}

std::size_t longest_match(const std::vector<std::string>& globs, const std::string& device, int port) {
  std::size_t longest = 0;
  for (const std::string& glob : globs) {
    if (matches_port(glob, device, port)) longest = std::max(longest, glob.size());
  }
  return longest;
}

// Of two lists that both name a port, the one with the longer pattern means it more exactly.
std::optional<PortRole> role_in_settings(const DeviceSelection& devices, const std::string& device,
                                         int port) {
  const std::size_t auxiliary = longest_match(devices.auxiliary, device, port);
  const std::size_t fabric = longest_match(devices.fabric, device, port);
  if (auxiliary == 0 && fabric == 0) return std::nullopt;
  return auxiliary > fabric ? PortRole::Auxiliary : PortRole::Fabric;
}

bool is_retired(const NodeContext& node, const std::string& device_id, std::uint64_t guid, int port) {
  const auto& retired = node.retirements.retired;
  return std::any_of(retired.begin(), retired.end(),
                     [&](const NamedPort& choice) { return choice.covers(device_id, guid, port); });
}

bool is_excluded(const NodeContext& node, const DeviceHistory& device) {
  const auto& addresses = node.snapshot.host.excluded_addresses;
  return !node.policy.devices.reads(device.name) ||
         std::find(addresses.begin(), addresses.end(), device.id) != addresses.end();
}

// Representors are the ports of one device, or were devices of one function before Linux 5.2.
bool is_representor(const NodeContext& node, const PortContext& port) {
  return lacks_roce(port.now) && std::ranges::any_of(node.ports, [&port](const PortContext& other) {
           const bool same_function =
               port.device.pci && other.device.pci && other.device.pci->address == port.device.pci->address;
           return &other != &port && (&other.device == &port.device || same_function);
         });
}

// On a rail that is a fault, which the rules for GIDs name.
bool has_roce_off_by_design(const NodeContext& node, const PortContext& port) {
  if (!lacks_roce(port.now) || port.past.reached_peer) return false;
  std::size_t alike = 0;
  for (const PortContext& other : node.ports) {
    if (other.now.link_layer != LinkLayer::Ethernet || other.device.board_id != port.device.board_id)
      continue;
    if (!lacks_roce(other.now)) return false;
    ++alike;
  }
  return alike < kFewestRails;
}

// Azure's HPC images give it, and it also tells where the interfaces cannot be seen.
bool has_azures_name(const NodeContext& node, const PortContext& port) {
  return port.is_roce() && matches_any({"mlx5_an[0-9]"}, port.device.name) &&
         std::ranges::any_of(node.ports, &PortContext::is_infiniband);
}

// What the port is, if that shows that it is not there for this node's jobs.
const char* other_purpose(const NodeContext& node, const PortContext& port) {
  const DeviceSnapshot& device = port.device;
  // Other devices tell these two, and a driver removes its devices one by one.
  const char*& known = port.tracked.management_purpose;
  if (is_nvlink_bridge(node.snapshot, device)) known = "manages the NVLink switches";
  if (is_smi_device(node.snapshot, device)) known = "a plane of another device, for subnet management";
  if (known != nullptr) return known;
  if (is_accelerated_networking(device) || has_azures_name(node, port))
    return "Azure's accelerated networking";
  if (is_representor(node, port)) return "a switchdev representor";
  if (has_roce_off_by_design(node, port)) return "RoCE is switched off";
  if (!is_host_virtual_function(device)) return nullptr;
  if (device.node_guid == 0U) return "a virtual function that has no GUID yet";
  const bool has_parent = std::ranges::any_of(node.ports, [&device](const PortContext& other) {
    return other.device.pci && other.device.pci->address == device.pci->physical_function &&
           !lacks_roce(other.now);
  });
  if (has_parent) return "a virtual function, whose physical function stands for it";
  return port.is_roce() && !port.has_ip_address() ? "a virtual function that has no IP address" : nullptr;
}

// No beat can show it while the port is in maintenance.
bool stays_unconnected(const PortContext& port) {
  return port.assessment.in_maintenance && !port.inactive() && port.past.no_jobs && !port.past.reached_peer;
}

// From the port alone. `purpose` is that of other_purpose().
void detect_role(const NodeContext& node, PortContext& port, const char* purpose) {
  PortHistory& past = port.past;
  const auto set = role_in_settings(node.policy.devices, port.device.name, port.now.number);
  if (is_retired(node, port.device.id, port.device.node_guid.value_or(0), port.now.number)) {
    port.give_role(PortRole::Retired, "by `rdmawatch retire`");
    return;
  }
  if (set) {
    port.assessment.role_is_set = true;
    port.give_role(*set, set == PortRole::Fabric ? "devices.fabric" : "devices.auxiliary");
  } else if (purpose != nullptr) {
    port.give_role(PortRole::Auxiliary, purpose);
  } else if (port.mesh.unconnected || stays_unconnected(port)) {
    port.assessment.unconnected = true;
    port.give_role(PortRole::Auxiliary, "reaches no one, here or on most peers");
  } else if (!port.inactive()) {
    port.give_role(PortRole::Fabric, port.now.state ? "active" : "state unknown");
  } else if (past.seen_active && past.no_jobs && !past.reached_peer) {
    port.give_role(PortRole::Auxiliary, "was auxiliary when it was last active");
  } else if (past.seen_active || port.awaits_manager()) {
    port.give_role(PortRole::Fabric, past.seen_active ? "was seen active" : "has a link");
  } else {
    port.give_role(PortRole::Spare, "never seen active");
  }
  past.no_jobs = port.assessment.role == PortRole::Auxiliary;
}

bool has_port(const Card& card, LinkLayer layer) {
  return std::ranges::any_of(card,
                             [layer](const PortContext* port) { return port->now.link_layer == layer; });
}

bool is_in_use(const Card& card) {
  return std::ranges::any_of(
      card, [](const PortContext* port) { return port->past.seen_active || port->has_ip_address(); });
}

// Link layers do not say which network is for jobs: the one with more adapters is, or the one by the GPUs. An
// InfiniBand port that was never cabled does not count, and a lost adapter does.
bool is_beside_infiniband_rails(const NodeContext& node, const std::vector<PortGroup>& groups,
                                const PortGroup& group) {
  std::size_t infiniband = 0;
  std::size_t ethernet = 0;
  std::size_t unused_ethernet = 0;
  bool infiniband_beside_gpu = false;
  for (const PortGroup& other : groups) {
    const auto in_use = std::ranges::count_if(other.cards, [](const Card& card) {
      return std::ranges::any_of(card, [](const PortContext* port) {
        return port->is_infiniband() &&
               (port->judged() || (port->assessment.role == PortRole::Retired && port->past.seen_active));
      });
    });
    infiniband += static_cast<std::size_t>(in_use);
    infiniband_beside_gpu = infiniband_beside_gpu || (in_use > 0 && other.beside_gpu);
    // A rail's replacement may be another board.
    if (same_chip(other.model(), group.model()) && has_port(other.cards.front(), LinkLayer::Ethernet)) {
      ethernet += other.cards.size();
      unused_ethernet += static_cast<std::size_t>(std::ranges::count_if(other.cards, std::not_fn(is_in_use)));
    }
  }
  bool infiniband_lost = false;
  for (const DeviceHistory* absent : absent_devices(node)) {
    if (std::ranges::count(absent->ports, LinkLayer::InfiniBand, &PortHistory::link_layer) > 0) {
      ++infiniband;
      infiniband_lost = true;
    } else if (absent->board_id == group.model().board_id) {
      ++ethernet;
    }
  }
  if (infiniband == 0 || (group.beside_gpu && !infiniband_beside_gpu && !infiniband_lost)) return false;
  const bool placed = group.model().pci.has_value();  // if not, a card's two ports pass for two cards
  if (ethernet < kFewestRails) return ethernet - unused_ethernet <= infiniband || !placed;
  const bool doubtful = placed ? infiniband_beside_gpu && !group.beside_gpu : ethernet < 2 * kFewestRails;
  return (doubtful ? ethernet : 2 * ethernet) <= infiniband;
}

// The Ethernet ports of a group beside the rails are the node's way to everything else.
void set_front_end_aside(const NodeContext& node, const std::vector<PortGroup>& groups,
                         const PortGroup& group) {
  if (!has_port(group.cards.front(), LinkLayer::Ethernet)) return;
  const bool beside_infiniband = is_beside_infiniband_rails(node, groups, group);
  for (PortContext* port : group.ports()) {
    const PortAssessment& given = port->assessment;
    if (port->now.link_layer != LinkLayer::Ethernet || given.role_is_set || given.role == PortRole::Retired)
      continue;
    if (beside_infiniband) {
      port->give_role(PortRole::Auxiliary, "Ethernet on a node that has InfiniBand");
    } else if (port->past.default_route && !group.beside_gpu && group.cards.size() < kFewestRails &&
               group.cards.size() < cards_beside(node, groups, group)) {
      port->give_role(PortRole::Auxiliary, "has had the default route, beside the rails");
    } else {
      continue;
    }
    port->assessment.unconnected = false;
  }
}

// An uplink has no RDMA of its own, but nothing on the node works without it.
void expect_uplinks_of_dead_node(NodeContext& node) {
  if (std::ranges::any_of(node.ports,
                          [](const PortContext& port) { return port.judged() || !port.inactive(); }))
    return;
  for (PortContext& port : node.ports) {
    const bool detected = port.assessment.role == PortRole::Auxiliary && !port.assessment.role_is_set;
    if (detected && port.now.number == 1 && is_representor(node, port))
      port.give_role(PortRole::Fabric, "a switchdev uplink, and no other port is up");
  }
}

}  // namespace

void assign_roles(NodeContext& node) {
  std::vector<PortContext*> on_cards;
  for (PortContext& port : node.ports) {
    const char* purpose = other_purpose(node, port);
    detect_role(node, port, purpose);
    if (purpose == nullptr) on_cards.push_back(&port);
  }
  const std::vector<PortGroup> groups = group_ports(node.snapshot, on_cards);
  const Expectations& expect = node.policy.expect;
  if (!expect.active_ports && expect.like_ports) expect_what_like_cards_have(node, groups);
  for (const PortGroup& group : groups) set_front_end_aside(node, groups, group);
  if (!expect.active_ports && expect.like_ports) expect_uplinks_of_dead_node(node);
  if (expect.active_ports) {
    expect_what_settings_ask(node, *expect.active_ports);
  } else if (node.mesh.enabled) {
    expect_what_peers_have(node);
  }
  for (PortContext& port : node.ports) {
    // Retiring can be undone, and the port is then what it was.
    if (port.assessment.role != PortRole::Retired) port.past.fabric = port.judged();
  }
  for (const PortGroup& group : groups) {
    for (PortContext* port : group.ports()) {
      if (port->assessment.role != PortRole::Retired || !port->now.active()) continue;
      if (port->now.link_layer != LinkLayer::Ethernet || !is_beside_infiniband_rails(node, groups, group))
        port->past.fabric = true;
    }
  }
}

std::vector<std::string> unmatched_fabric_patterns(const NodeContext& node) {
  std::vector<std::string> patterns = node.policy.devices.fabric;
  for (const DeviceHistory& device : node.history.devices) {
    if (is_excluded(node, device)) continue;
    std::erase_if(patterns, [&device](const std::string& glob) {
      // A device that has hung from the start has shown no ports yet.
      if (device.ports.empty()) return matches_any({glob.substr(0, glob.find('/'))}, device.name);
      return std::any_of(device.ports.begin(), device.ports.end(), [&](const PortHistory& port) {
        return matches_port(glob, device.name, port.number);
      });
    });
  }
  return patterns;
}

std::vector<const DeviceHistory*> absent_devices(const NodeContext& node) {
  std::vector<const DeviceHistory*> absent;
  for (const DeviceHistory& device : node.history.devices) {
    if (!is_present(node.snapshot, device.id) && !is_excluded(node, device)) absent.push_back(&device);
  }
  return absent;
}

bool is_missed(const NodeContext& node, const DeviceHistory& device, const PortHistory& port) {
  return port.fabric && !is_retired(node, device.id, device.node_guid, port.number) &&
         role_in_settings(node.policy.devices, device.name, port.number) != PortRole::Auxiliary;
}

std::vector<const DeviceHistory*> lost_devices(const NodeContext& node) {
  std::vector<const DeviceHistory*> lost = absent_devices(node);
  std::erase_if(lost, [&node](const DeviceHistory* device) {
    return std::ranges::none_of(device->ports,
                                [&](const PortHistory& port) { return is_missed(node, *device, port); });
  });
  return lost;
}

}  // namespace rdmawatch
