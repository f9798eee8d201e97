// device_missing, no_rdma_device, fabric_pattern_unmatched, and a count of ports that falls short.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "diagnosis/findings/node_findings.h"
#include "diagnosis/local/roles.h"
#include "diagnosis/local/rules.h"
#include "model/text.h"

namespace rdmawatch {
namespace {

const BareAdapter* bare_adapter_at(const NodeSnapshot& snapshot, const std::string& address) {
  for (const BareAdapter& adapter : snapshot.host.bare_adapters) {
    if (adapter.address == address) return &adapter;
  }
  return nullptr;
}

std::string bare_adapter_text(const BareAdapter& adapter) {
  return fmt::format("PCI function {} is present, with {}", adapter.address,
                     adapter.driver.empty() ? "no driver" : "driver " + adapter.driver);
}

constexpr std::string_view kLoadDriverAdvice =
    "Load the adapter's RDMA driver (mlx5_ib for ConnectX), and look in `dmesg` for why it did not start.";

void report_lost(NodeContext& node, const DeviceHistory& device) {
  // The kernel numbers devices as it finds them, so the next one may have taken this one's name.
  const bool name_taken = std::any_of(node.snapshot.devices.begin(), node.snapshot.devices.end(),
                                      [&device](const auto& present) { return present.name == device.name; });
  const std::string& name = name_taken ? device.id : device.name;
  for (const PortHistory& port : device.ports) {
    if (is_missed(node, device, port)) node.missing_ports.push_back({name, port.number});
  }
  const BareAdapter* bare = bare_adapter_at(node.snapshot, device.id);
  Finding finding = device_missing_finding(
      name, fmt::format("RDMA device {} is gone.", name),
      fmt::format("{} If it was removed for good: `rdmawatch retire {}`.",
                  bare != nullptr ? kLoadDriverAdvice : "Look for it in `lspci` and `dmesg`.", name));
  finding.evidence = {fmt::format("it was last seen as {} ({})", device.name, device.id)};
  if (bare != nullptr) finding.evidence.push_back(bare_adapter_text(*bare));
  const std::string boot = node.boot();
  const bool was_up = std::any_of(device.ports.begin(), device.ports.end(), [&boot](const PortHistory& port) {
    return port.seen_active && port.active_in_boot == boot;
  });
  if (node.just_booted() && !was_up) apply_boot_grace(node, finding);
  node.detections.push_back({std::move(finding), bond_change_time(node, device)});
}

// An Ethernet card may be used without RDMA, and a function that is handed to a VM is not this node's.
bool should_have_device(const NodeContext& node, const BareAdapter& adapter) {
  const auto& known = node.history.devices;
  const auto& retired = node.retirements.retired;
  return adapter.infiniband && adapter.driver != "vfio-pci" && adapter.driver != "pci-stub" &&
         std::none_of(known.begin(), known.end(), [&](const auto& it) { return it.id == adapter.address; }) &&
         std::none_of(retired.begin(), retired.end(),
                      [&](const auto& it) { return it.covers(adapter.address, 0); });
}

void report_bare(NodeContext& node, const BareAdapter& adapter) {
  Finding finding = device_missing_finding(
      adapter.address, fmt::format("The InfiniBand adapter at {} has no RDMA device.", adapter.address),
      fmt::format("{} If it is not meant to be used: `rdmawatch retire {}`.", kLoadDriverAdvice,
                  adapter.address));
  finding.evidence = {bare_adapter_text(adapter)};
  node.missing_ports.push_back({adapter.address});
  if (node.just_booted()) apply_boot_grace(node, finding);
  node.report(std::move(finding));
}

void report_shortfall(NodeContext& node, int lacking) {
  const int expected = node.policy.expect.active_ports.value_or(0);
  node.missing_ports.resize(node.missing_ports.size() + static_cast<std::size_t>(lacking));
  const auto& candidates = node.shortfall.candidates;
  Finding finding = candidates.empty()
                        ? device_missing_finding({}, {}, "Compare `lspci` and `dmesg` with a healthy node's.")
                        : port_down_finding({});
  finding.summary = fmt::format("The node lacks {} of its {} expected ports.", lacking, expected);
  finding.evidence = {fmt::format("expect.active_ports is {}", expected)};
  if (!candidates.empty()) {
    finding.evidence.push_back("down, and never seen active: " + list_in_words(candidates, 16));
    finding.advice =
        "Check the cables of these ports. List those that must work in devices.fabric to have them named.";
  }
  if (node.just_booted()) apply_boot_grace(node, finding);
  node.report(std::move(finding));
}

void report_no_device(NodeContext& node) {
  const HostSnapshot& host = node.snapshot.host;
  const bool excluded = !host.excluded_devices.empty();
  Finding finding = no_rdma_device_finding(excluded ? NoDeviceIn::Settings : NoDeviceIn::Sysfs);
  finding.evidence = {excluded ? "not read: " + list_in_words(host.excluded_devices)
                               : "class/infiniband in sysfs lists no device"};
  for (const BareAdapter& adapter : host.bare_adapters)
    finding.evidence.push_back(bare_adapter_text(adapter));
  node.report(std::move(finding));
}

// One settings file may serve nodes of several kinds, each with patterns of its own. So it is a warning only
// if no pattern fits this node, and a port goes unjudged that one may have been meant for.
void judge_fabric_patterns(NodeContext& node) {
  const std::vector<std::string> unmatched = unmatched_fabric_patterns(node);
  if (unmatched.empty()) return;
  std::vector<std::string> ports;
  std::vector<std::string> unjudged;
  for (const PortContext& port : node.ports) {
    ports.push_back(port.name());
    if (!port.judged() && port.assessment.role != PortRole::Retired) unjudged.push_back(port.name());
  }
  std::vector<std::string> evidence{ports.empty() ? "the node has no port"
                                                  : "the node has " + list_in_words(ports, 16)};
  if (!unjudged.empty()) evidence.push_back("not judged: " + list_in_words(unjudged, 16));
  const auto& excluded = node.snapshot.host.excluded_devices;
  if (!excluded.empty())
    evidence.push_back("left out by devices.include or devices.exclude: " + list_in_words(excluded));

  const bool harmful = unmatched.size() == node.policy.devices.fabric.size() && !unjudged.empty();
  for (const std::string& pattern : unmatched) {
    Finding finding{.code = Code::FabricPatternUnmatched,
                    .severity = harmful ? Severity::Warning : Severity::Info,
                    .scope = Scope::Node,
                    .device = pattern,
                    .summary = fmt::format("The pattern {} in devices.fabric matches no port.", pattern),
                    .evidence = evidence,
                    .advice = "Correct the pattern, unless it is meant for nodes of another kind."};
    if (node.just_booted()) apply_boot_grace(node, finding);
    node.report(std::move(finding));
  }
}

}  // namespace

void judge_inventory(NodeContext& node) {
  const std::size_t reported_before = node.detections.size();
  for (const DeviceHistory* lost : lost_devices(node)) report_lost(node, *lost);
  int lacking = node.shortfall.ports;
  for (const BareAdapter& adapter : node.snapshot.host.bare_adapters) {
    if (!should_have_device(node, adapter)) continue;
    report_bare(node, adapter);
    --lacking;
  }
  if (lacking > 0) report_shortfall(node, lacking);
  if (node.snapshot.devices.empty() && node.detections.size() == reported_before) report_no_device(node);
  judge_fabric_patterns(node);
}

}  // namespace rdmawatch
