#include "diagnosis/diagnoser.h"

#include <algorithm>
#include <map>
#include <utility>

#include "diagnosis/local/history.h"
#include "diagnosis/local/roles.h"
#include "diagnosis/local/rule_context.h"
#include "diagnosis/local/rules.h"
#include "diagnosis/maintenance_rules.h"
#include "diagnosis/mesh/mesh_rules.h"
#include "diagnosis/tracker.h"

namespace rdmawatch {
namespace {

// A reading stands until the next is this late.
constexpr Duration kPollLateness = 500ms;

Instant read_time(const NodeSnapshot& snapshot, const DeviceSnapshot& device) {
  return device.read_at == Instant{} ? snapshot.taken.steady : device.read_at;
}

// After this process was paused, even a new snapshot can hold a reading from before the pause.
void date_detections(NodeContext& node) {
  const auto& devices = node.snapshot.devices;
  for (Detection& detection : node.detections) {
    const auto device = std::ranges::find(devices, detection.finding.device, &DeviceSnapshot::name);
    const bool own_reading = device != devices.end() && !device->stalled_for;
    detection.evident_until = (own_reading ? read_time(node.snapshot, *device) : node.snapshot.taken.steady) +
                              std::max<Duration>(node.policy.poll_interval, 1s) + kPollLateness;
  }
}

const HeartbeatTally* tally_of_port(const MeshView& mesh, PortId id) {
  for (const MeshPortView& port : mesh.ports) {
    if (port.facts.id == id) return &port.tally;
  }
  return nullptr;
}

MeshPortStatus status_of_port(const MeshDiagnosis& mesh, PortId id) {
  const auto status = mesh.ports.find(id);
  return status == mesh.ports.end() ? MeshPortStatus{} : status->second;
}

bool is_on_unjudged_port(const Finding& finding, const NodeContext& node) {
  return finding.port && std::any_of(node.ports.begin(), node.ports.end(), [&](const PortContext& port) {
           return !port.judged() && port.now.number == finding.port && port.device.name == finding.device;
         });
}

}  // namespace

// All that is kept from one update to the next.
struct DiagnoserState {
  std::string name;
  Policy policy;
  bool single_reading = false;
  Tracker tracker{single_reading ? Tracker::Holds::Skip : Tracker::Holds::Apply};
  Retirements retirements;
  std::optional<Instant> released_until;
  Maintenance maintenance;
  Maintenance earlier_maintenance;  // of the previous update
  NodeHistory history;
  NodeHistory saved;
  std::map<PortId, PortRuleState> ports;
  std::map<std::string, DeviceRuleState> devices;

  void apply_forget_orders() {
    const Forgotten forgotten = forget_devices(history, retirements);
    for (const std::string& id : forgotten.devices) devices.erase(id);
    for (const PortId id : forgotten.ports) ports.erase(id);
  }

  void add_ports(NodeContext& node, const MeshDiagnosis& of_mesh) {
    for (const DeviceSnapshot& device : node.snapshot.devices) {
      DeviceHistory& past = *find_device(history, device.id);
      const Instant read_at = read_time(node.snapshot, device);
      for (const PortSnapshot& port : device.ports) {
        const PortId id = port_id(device.id, port.number);
        PortRuleState& tracked = ports[id];
        node.ports.push_back({.device = device,
                              .now = port,
                              .past = *find_port(past, port.number),
                              .tracked = tracked,
                              .mesh = status_of_port(of_mesh, id),
                              .beats = tally_of_port(node.mesh, id),
                              .step = tracked.counters.advance(port.measures, read_at),
                              .assessment = {.id = id, .device = device.name, .port = port.number}});
        node.ports.back().assessment.in_maintenance =
            maintenance_remaining(maintenance, device.name, port.number) > 0s;
      }
    }
    std::erase_if(ports, [&node](const auto& known) {
      return std::none_of(node.ports.begin(), node.ports.end(),
                          [&known](const PortContext& port) { return port.assessment.id == known.first; });
    });
  }

  void judge_devices(NodeContext& node) {
    for (const DeviceSnapshot& device : node.snapshot.devices) judge_device(node, device, devices[device.id]);
    std::erase_if(devices, [&node](const auto& known) { return !is_present(node.snapshot, known.first); });
  }

  void name_devices_in_maintenance(const NodeSnapshot& snapshot) {
    for (MaintenanceWindow& window : maintenance) {
      if (window.whole_node()) continue;
      if (const DeviceHistory* known = find_device(history, window.device_id)) window.device = known->name;
      // The kernel numbers devices as it finds them, so another may have taken an absent one's name.
      const auto named = std::ranges::find(snapshot.devices, window.device, &DeviceSnapshot::name);
      if (named != snapshot.devices.end() && named->id != window.device_id) window.device = window.device_id;
    }
  }

  void apply_maintenance(NodeContext& node, Diagnosis& diagnosis) {
    // What outlasts its window starts afresh, so that hold times and the wait before a drain apply.
    tracker.drop_if(
        [this](const Finding& finding) {
          return maintenance_remaining(earlier_maintenance, finding.device, finding.port) > 0s &&
                 maintenance_remaining(maintenance, finding.device, finding.port) == 0s;
        },
        diagnosis);
    const auto excuse = [this, &node](Finding& finding) {
      excuse_own_maintenance(finding, maintenance);
      excuse_peers_maintenance(finding, node.mesh, node.now.steady);
    };
    tracker.revise(excuse);
    for (Detection& detection : node.detections) excuse(detection.finding);
    for (const MaintenanceWindow& window : maintenance) {
      diagnosis.due = std::min(node.now.steady + window.remaining, diagnosis.due.value_or(Instant::max()));
    }
    diagnosis.maintenance = earlier_maintenance = maintenance;
  }

  void name_culprit(NodeContext& node) const {
    for (Detection& detection : node.detections) {
      Finding& finding = detection.finding;
      if (finding.scope != Scope::Node || finding.severity == Severity::Info) continue;
      if (finding.culprit.empty()) finding.culprit = node.mesh.self.empty() ? name : node.mesh.self;
    }
  }

  Diagnosis update(const NodeSnapshot& snapshot, const MeshView& mesh, Moment now) {
    Diagnosis diagnosis;
    apply_forget_orders();
    tracker.rename(record_devices(history, name, snapshot), diagnosis);
    name_devices_in_maintenance(snapshot);

    MeshDiagnosis of_mesh = judge_mesh(mesh, policy, now.steady);
    NodeContext node{snapshot, mesh, policy, history, retirements, now, single_reading, released_until};
    add_ports(node, of_mesh);
    for (PortContext& port : node.ports) update_port_history(node, port);
    assign_roles(node);

    for (PortContext& port : node.ports) judge_port(node, port);
    judge_devices(node);
    judge_resets(node);
    judge_inventory(node);
    judge_host(node);
    judge_gpudirect(node);
    date_detections(node);
    for (Finding& finding : of_mesh.findings) {
      if (!is_on_unjudged_port(finding, node)) node.detections.push_back({std::move(finding)});
    }
    judge_kernel_log(node);
    apply_maintenance(node, diagnosis);
    name_culprit(node);

    tracker.drop_if([&node](const Finding& finding) { return is_on_unjudged_port(finding, node); },
                    diagnosis);
    tracker.update(std::move(node.detections), policy, now, diagnosis);
    for (PortContext& port : node.ports) {
      port.assessment.impairments = port.mesh.impairments;
      port.assessment.impaired_peers = std::move(port.mesh.impaired_peers);
      port.assessment.fault = tracker.fault_of(port.device.name, port.now.number);
      diagnosis.assessments.push_back(std::move(port.assessment));
    }
    diagnosis.missing_ports = std::move(node.missing_ports);
    if (history != saved) diagnosis.history = saved = history;
    return diagnosis;
  }
};

Diagnoser::Diagnoser(std::string node, Policy policy) : state_(std::make_unique<DiagnoserState>()) {
  state_->name = std::move(node);
  state_->policy = std::move(policy);
}

Diagnoser::~Diagnoser() = default;

void Diagnoser::restore(NodeHistory history) {
  state_->saved = history;
  if (history.devices.empty() && !state_->history.devices.empty()) return;
  add_later_history(history, state_->history);
  state_->history = std::move(history);
  for (auto& [id, port] : state_->ports) port.link_errors.restore_again();
  for (auto& [id, device] : state_->devices) device.pcie_errors.restore_again();
}

void Diagnoser::set_policy(Policy policy) { state_->policy = std::move(policy); }

void Diagnoser::set_retirements(Retirements retirements) { state_->retirements = std::move(retirements); }

void Diagnoser::set_released_until(std::optional<Instant> until) { state_->released_until = until; }

void Diagnoser::set_maintenance(Maintenance windows) { state_->maintenance = std::move(windows); }

void Diagnoser::note_test_load(PortId port, Instant now) { state_->ports[port].test_load_at = now; }

Diagnosis Diagnoser::update(const NodeSnapshot& snapshot, const MeshView& mesh, Moment now) {
  return state_->update(snapshot, mesh, now);
}

Diagnosis diagnose_once(const std::string& node, const NodeSnapshot& snapshot, const Policy& policy,
                        NodeHistory history, Retirements retirements, std::optional<Instant> released_until,
                        Maintenance maintenance) {
  DiagnoserState state{.name = node,
                       .policy = policy,
                       .single_reading = true,
                       .retirements = std::move(retirements),
                       .released_until = released_until,
                       .maintenance = std::move(maintenance),
                       .history = std::move(history)};
  return state.update(snapshot, {}, snapshot.taken);
}

}  // namespace rdmawatch
