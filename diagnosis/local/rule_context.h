#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "diagnosis/local/rule_state.h"
#include "diagnosis/mesh/mesh_rules.h"
#include "diagnosis/tracker.h"

// What the rules are given in one update, and where they put what they see.
namespace rdmawatch {

struct PortContext {
  const DeviceSnapshot& device;
  const PortSnapshot& now;
  PortHistory& past;
  PortRuleState& tracked;
  MeshPortStatus mesh;
  const HeartbeatTally* beats;      // null without a mesh
  std::optional<CounterStep> step;  // empty unless this is a new reading, and not the first
  PortAssessment assessment;
  bool may_be_unused = false;  // judged only because the node has no other port

  void give_role(PortRole role, std::string reason) {
    assessment.role = role;
    assessment.reason = std::move(reason);
  }
  [[nodiscard]] bool judged() const { return assessment.role == PortRole::Fabric; }
  [[nodiscard]] std::string name() const { return port_name(device.name, now.number); }
  // A state that could not be read is no evidence against the port.
  [[nodiscard]] bool inactive() const { return now.state && !now.active(); }
  // InfiniBand's state between a good cable and the subnet manager's visit.
  [[nodiscard]] bool awaits_manager() const;
  [[nodiscard]] bool link_down() const { return inactive() && !awaits_manager(); }
  // In bits per second; zero unless it is active.
  [[nodiscard]] std::uint64_t active_rate() const {
    return now.active() && now.rate ? now.rate->bits_per_second : 0;
  }
  [[nodiscard]] bool is_infiniband() const;
  [[nodiscard]] bool is_roce() const;
  // By its GIDs, which outlast a loss of carrier.
  [[nodiscard]] bool has_ip_address() const;
  [[nodiscard]] std::string state_text() const;  // "state DOWN, physical state Polling"
};

// Ports that `expect.active_ports` asks for, and that cannot be named.
struct Shortfall {
  int ports = 0;
  std::vector<std::string> candidates;  // spare ports; more of them than `ports`, or none
};

struct NodeContext {
  const NodeSnapshot& snapshot;
  const MeshView& mesh;
  const Policy& policy;
  NodeHistory& history;
  const Retirements& retirements;
  Moment now;
  bool single_reading = false;
  std::optional<Instant> released_until;  // of this boot's latest driver reload
  std::vector<PortContext> ports;
  Shortfall shortfall;
  std::vector<MissingPort> missing_ports;
  std::vector<Detection> detections;

  void report(Finding finding) { detections.push_back({std::move(finding)}); }
  void report(const DeviceSnapshot& device, Finding finding);
  void report(const PortContext& port, Finding finding, Duration least_hold = {});

  [[nodiscard]] Duration time_limit(Code code, std::string_view threshold) const {
    return from_seconds(policy.threshold(code, threshold));
  }
  [[nodiscard]] bool released() const { return released_until > now.steady; }
  // A driver reload counts as a boot, in all of these.
  [[nodiscard]] std::string boot() const;
  [[nodiscard]] bool just_reloaded() const;
  [[nodiscard]] bool just_booted() const;
  // The node has just booted, and this port has not been active since.
  [[nodiscard]] bool still_coming_up(const PortContext& port) const;
};

// Makes a finding info, and says that the node has just booted.
void apply_boot_grace(const NodeContext& node, Finding& finding);

// The ports of peers with this port's name, number, link layer and board.
struct Counterpart {
  const NodeFacts& node;
  const PortFacts& port;
};
std::vector<Counterpart> counterparts_of(const NodeContext& node, const PortContext& port);

}  // namespace rdmawatch
