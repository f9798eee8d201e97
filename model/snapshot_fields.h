#pragma once

#include <array>
#include <string_view>

#include "model/node_snapshot.h"

// The names of the stored format, stated once for the writer and the reader in snapshot_json.cpp.
// `field(name, member)` is optional when read; `field.required` is not.
namespace rdmawatch::stored {

using namespace std::string_view_literals;  // NOLINT(google-build-using-namespace)

// In the order of each enumeration.
constexpr auto words(PortState) {
  return std::array{"nop"sv, "down"sv, "init"sv, "armed"sv, "active"sv, "active_defer"sv};
}
constexpr auto words(PhysicalState) {
  return std::array{"unknown"sv,  "sleep"sv,   "polling"sv,        "disabled"sv,
                    "training"sv, "link_up"sv, "error_recovery"sv, "phy_test"sv};
}
constexpr auto words(LinkLayer) { return std::array{"unknown"sv, "infiniband"sv, "ethernet"sv}; }
constexpr auto words(GidType) { return std::array{"unknown"sv, "ib_or_roce_v1"sv, "roce_v2"sv}; }
constexpr auto words(CounterSource) {
  return std::array{"counters"sv, "counters_ext"sv, "hw_counters"sv, "ethtool"sv};
}
constexpr auto words(VerbsProblem) {
  return std::array{"none"sv,          "no_kernel_module"sv, "no_device_node"sv,
                    "no_permission"sv, "no_provider"sv,      "other"sv};
}
constexpr auto words(Measure) {
  return std::array{"received_bytes"sv,
                    "transmitted_bytes"sv,
                    "received_packets"sv,
                    "transmitted_packets"sv,
                    "multicast_received_packets"sv,
                    "multicast_transmitted_packets"sv,
                    "ack_timeouts"sv,
                    "retries_exceeded"sv,
                    "sequence_naks_received"sv,
                    "out_of_sequence"sv,
                    "implied_naks"sv,
                    "duplicate_requests"sv,
                    "adaptive_retransmissions"sv,
                    "rnr_naks_received"sv,
                    "out_of_buffer"sv,
                    "rnr_retries_exceeded"sv,
                    "remote_access_errors"sv,
                    "cnps_sent"sv,
                    "cnps_received"sv,
                    "ecn_marked_packets"sv,
                    "icrc_errors"sv,
                    "symbol_errors"sv,
                    "receive_errors"sv,
                    "crc_errors"sv,
                    "link_integrity_errors"sv,
                    "buffer_overruns"sv,
                    "link_recoveries"sv,
                    "link_downs"sv,
                    "transmit_discards"sv,
                    "receive_discards"sv,
                    "constraint_errors"sv,
                    "transmit_wait_ticks"sv,
                    "pause_frames_received"sv,
                    "pause_frames_sent"sv};
}
static_assert(words(Measure{}).size() == kMeasureCount, "a new measure needs its stored name");

void fields(auto& field, Measures& measures) {
  constexpr auto kNames = words(Measure{});
  for (std::size_t index = 0; index < kNames.size(); ++index) {
    field(std::string(kNames[index]).c_str(), measures[static_cast<Measure>(index)]);
  }
}

void fields(auto& field, Tally& tally) {
  field.required("total", tally.total);
  field("increase", tally.increase);
}

void fields(auto& field, Counter& counter) {
  std::string name = counter.name.text();
  field.required("name", name);
  if (name != counter.name.text()) counter.name = name;
  field("source", counter.source);
  field.required("value", counter.value);
  field("saturated", counter.saturated);
  field("gauge", counter.gauge);
}

void fields(auto& field, LinkRate& rate) {
  field.required("bits_per_second", rate.bits_per_second);
  field("lanes", rate.lanes);
  field("speed", rate.speed);
}

void fields(auto& field, GidEntry& entry) {
  field.required("index", entry.index);
  field.required("gid", entry.gid);
  field("type", entry.type);
  field("netdev", entry.netdev);
}

void fields(auto& field, InterfaceAddress& address) {
  field.required("address", address.address);
  field.required("prefix_length", address.prefix_length);
  field.check(address.prefix_length >= 0 && address.prefix_length <= (address.address.is_ipv4() ? 32 : 128),
              "has a prefix longer than its address");
}

void fields(auto& field, Netdev& netdev) {
  field.required("name", netdev.name);
  field("mtu", netdev.mtu);
  field("up", netdev.up);
  field("addresses", netdev.addresses);
  field("arp_ignore", netdev.arp_ignore);
  field("arp_announce", netdev.arp_announce);
  field("arp_filter", netdev.arp_filter);
  field("source_routed", netdev.source_routed);
}

void fields(auto& field, PortSnapshot& port) {
  field.required("port", port.number);
  field("state", port.state);
  field("physical_state", port.physical_state);
  field("link_layer", port.link_layer);
  field("rate", port.rate);
  field("lid", port.lid);
  field("sm_lid", port.sm_lid);
  field("pkeys", port.pkeys);
  field("gids", port.gids);
  field("active_mtu", port.active_mtu);
  field("netdev", port.netdev);
  field("counters", port.counters);
  field("measures", port.measures);
}

void fields(auto& field, PciLink& link) {
  field.required("gigatransfers", link.gigatransfers);
  field.required("lanes", link.lanes);
}

void fields(auto& field, PciHop& hop) {
  field("address", hop.address);
  field("current", hop.current);
  field("downstream_max", hop.downstream_max);
  field("upstream_max", hop.upstream_max);
}

void fields(auto& field, PciDevice& pci) {
  field("address", pci.address);
  field("hops", pci.hops);
  field("correctable_errors", pci.correctable_errors);
  field("nonfatal_errors", pci.nonfatal_errors);
  field("fatal_errors", pci.fatal_errors);
}

void fields(auto& field, VerbsAccess& verbs) {
  field("problem", verbs.problem);
  field("detail", verbs.detail);
}

void fields(auto& field, DeviceSnapshot& device) {
  field("id", device.id);
  field.required("name", device.name);
  field("driver", device.driver);
  field("node_type", device.node_type);
  field.guid("node_guid", device.node_guid);
  field.guid("system_image_guid", device.system_image_guid);
  field("description", device.description);
  field("firmware", device.firmware);
  field("board_id", device.board_id);
  field("hca_type", device.hca_type);
  field("pci", device.pci);
  field("verbs", device.verbs);
  field("counters", device.counters);
  field("ports", device.ports);
  field("read_at_monotonic_microseconds", device.read_at);
  field("stalled_for_microseconds", device.stalled_for);
}

void fields(auto& field, BareAdapter& adapter) {
  field.required("address", adapter.address);
  field("driver", adapter.driver);
  field("infiniband", adapter.infiniband);
}

void fields(auto& field, MemlockLimit& limit) {
  field("process", limit.process);
  field("pid", limit.pid);
  field("is_caller", limit.is_caller);
  field("bytes", limit.bytes);
}

void fields(auto& field, HostSnapshot& host) {
  field("machine", host.machine_id);
  field("boot_id", host.boot_id);
  field("kernel", host.kernel);
  field("uptime_microseconds", host.uptime);
  field("bare_adapters", host.bare_adapters);
  field("excluded_devices", host.excluded_devices);
  field("excluded_addresses", host.excluded_addresses);
  field("memlock_limits", host.memlock_limits);
}

void fields(auto& field, CollectorStatus& status) {
  field.required("name", status.name);
  field("device", status.device);
  field("succeeded", status.succeeded);
  field("duration_microseconds", status.duration);
  field("error", status.error);
}

void fields(auto& field, NodeSnapshot& snapshot) {
  field("taken_unix_microseconds", snapshot.taken.wall);
  field("taken_monotonic_microseconds", snapshot.taken.steady);
  field.required("devices", snapshot.devices);
  field("host", snapshot.host);
  field("collectors", snapshot.collectors);
}

}  // namespace rdmawatch::stored
