#include "cli/check_verdict.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "diagnosis/maintenance_rules.h"
#include "diagnosis/tracker.h"
#include "exporters/report_lookup.h"
#include "exporters/terminal.h"
#include "model/text.h"

namespace rdmawatch {
namespace {

void adopt_daemon_roles(Report& own, const DaemonStatus& daemon) {
  for (PortAssessment& assessment : own.assessments) {
    const auto theirs =
        std::find_if(daemon.ports.begin(), daemon.ports.end(), [&assessment](const auto& port) {
          return port.port == assessment.port && port.device == assessment.device;
        });
    // The daemon learns of a retirement a moment after this command does.
    if (assessment.role == PortRole::Retired) continue;
    if (theirs == daemon.ports.end()) {
      assessment.role = PortRole::Auxiliary;
      assessment.reason = "the daemon does not read it";
      continue;
    }
    for (const PortRole role : {PortRole::Fabric, PortRole::Auxiliary, PortRole::Spare, PortRole::Retired}) {
      if (name_of(role) == theirs->role) assessment.role = role;
    }
    assessment.reason = theirs->reason;
  }
}

// As much as the verdict rests on.
MeshView mesh_of(const DaemonStatus& daemon) {
  MeshView mesh{.enabled = daemon.meshed, .members = daemon.members};
  for (const DaemonStatus::Port& port : daemon.ports)
    mesh.ports.push_back({.facts = {.device = port.device, .port = port.port}, .left_out = port.left_out});
  if (daemon.hears_a_peer()) mesh.peers.push_back({.state = PeerState::Answering});
  for (const DaemonStatus::Path& theirs : daemon.paths) {
    PathView& path = mesh.paths.emplace_back(PathView{.device = theirs.device,
                                                      .port = theirs.port,
                                                      .peer = theirs.peer,
                                                      .note = theirs.note,
                                                      .worked = theirs.worked});
    for (const PathState state : {PathState::Up, PathState::Failed}) {
      if (name_of(state) == theirs.state) path.seen.state = state;
    }
    for (const int dropped : theirs.dropped_traffic_classes) path.dropped_classes.push_back({dropped});
  }
  return mesh;
}

bool concerns_only_unjudged_ports(const Finding& finding, const Report& own) {
  bool any = false;
  for (const PortAssessment& assessment : own.assessments) {
    if (assessment.device != finding.device || finding.port.value_or(assessment.port) != assessment.port)
      continue;
    if (assessment.role == PortRole::Fabric) return false;
    any = true;
  }
  return any;
}

// For a finding that the daemon does not have: it knows how long a state has lasted, and what peers see.
// Gives false to drop the finding.
bool defer_to_daemon(Finding& finding, const DaemonStatus& daemon, const Policy& policy) {
  const Code code = finding.code;
  if (code == Code::TrafficBlackhole || code == Code::LinkDegraded) return !daemon.meshed;
  if (code != Code::PortDown && code != Code::NoSubnetManager && code != Code::DeviceMissing) return true;
  const bool may_be_shared = daemon.meshed && code != Code::DeviceMissing;
  if (!may_be_shared && policy.hold(code) == Duration::zero()) return true;
  finding.scope = Scope::Fabric;
  finding.culprit.clear();
  finding.evidence.emplace_back(may_be_shared
                                    ? "the daemon has yet to hear whether peers have the same trouble"
                                    : "the daemon has yet to see it last for its hold time");
  return true;
}

// What either of the two could read is no gap. The daemon's reason is the one that lasts.
void keep_shared_gaps(std::vector<SignalGap>& own, std::vector<SignalGap> theirs) {
  std::erase_if(theirs, [&own](const SignalGap& gap) {
    return std::ranges::none_of(own, [&gap](const SignalGap& ours) {
      return ours.signal == gap.signal && ours.device == gap.device;
    });
  });
  own = std::move(theirs);
}

CheckLevel level_of(const Finding& finding) {
  if (finding.severity == Severity::Info || finding.scope == Scope::Peer) return CheckLevel::Ok;
  const bool drains = finding.scope == Scope::Node && finding.severity == Severity::Critical;
  return drains ? CheckLevel::Critical : CheckLevel::Warning;
}

// Empty when the heartbeat has a result for every fabric port.
std::string what_is_untested(const FabricPorts& ports, const DaemonStatus* daemon) {
  const std::string all = "connectivity is untested, since ";
  if (daemon == nullptr) return all + "no daemon answers for this node";
  if (!daemon->meshed) return all + "the daemon runs with no peers";
  if (ports.untested.empty()) return ports.active.empty() ? all + "no fabric port is active" : "";
  return fmt::format("connectivity is untested on {}: {}", list_in_words(ports.untested), ports.why_untested);
}

CheckVerdict verdict_of_findings(const std::vector<Finding>& findings) {
  const Finding* worst = nullptr;
  int others = -1;
  for (const Finding& finding : findings) {
    if (level_of(finding) == CheckLevel::Ok) continue;
    ++others;
    if (worst == nullptr || level_of(finding) > level_of(*worst)) worst = &finding;
  }
  if (worst == nullptr) return {CheckLevel::Ok};
  std::string summary = fmt::format("{}: {}", headline(*worst), worst->summary);
  if (others > 0) summary += fmt::format(" (and {} more)", others);
  return {level_of(*worst), summary};
}

// What the node's verdict says besides the state of its ports, when that is no reason to keep jobs away.
std::string reservation(const Verdict& verdict, const Report& report) {
  if (verdict.state == Health::Starting) return ". " + verdict.detail;
  if (verdict.state >= Health::Warning) return ". " + verdict.headline;
  if (!report.mesh.enabled || verdict.ports.untested.empty()) return {};
  return fmt::format("; connectivity is untested on {}: {}", list_in_words(verdict.ports.untested),
                     verdict.ports.why_untested);
}

// Empty unless a maintenance covers something that would be judged.
std::string what_is_in_maintenance(const Report& report) {
  std::vector<std::string> texts;
  for (const MaintenanceWindow& window : report.maintenance) {
    if (concerns_only_unjudged_ports({.device = window.device, .port = window.port}, report)) continue;
    texts.push_back(maintenance_text(window));
  }
  return texts.empty() ? "" : list_in_words(texts);
}

}  // namespace

void merge_daemon_view(Report& own, const DaemonStatus& daemon, const Policy& policy) {
  adopt_daemon_roles(own, daemon);
  std::vector<Finding> merged = daemon.findings;
  for (Finding& finding : own.findings) {
    const auto same = std::find_if(merged.begin(), merged.end(), [&finding](const Finding& other) {
      return is_same_finding(finding, other);
    });
    if (same == merged.end()) {
      if (defer_to_daemon(finding, daemon, policy)) merged.push_back(std::move(finding));
    } else if (finding.code == Code::MemlockLow || finding.code == Code::VerbsUnavailable) {
      *same = std::move(finding);
    }
  }
  // In a container there may be the daemon's socket, and not its state folder.
  if (own.maintenance.empty()) own.maintenance = daemon.maintenance;
  for (Finding& finding : merged) excuse_own_maintenance(finding, own.maintenance);
  std::erase_if(merged,
                [&own](const Finding& finding) { return concerns_only_unjudged_ports(finding, own); });
  sort_worst_first(merged);
  own.findings = std::move(merged);
  own.mesh = mesh_of(daemon);
  if (daemon.health == name_of(Health::Starting)) own.starting = daemon.detail;
  if (daemon.released_until) own.released_until = daemon.released_until;
  own.notices.insert(own.notices.end(), daemon.notices.begin(), daemon.notices.end());
  if (daemon.signal_gaps) keep_shared_gaps(own.snapshot.signal_gaps, *daemon.signal_gaps);
}

CheckVerdict check_verdict(const Report& report, const DaemonStatus* daemon, bool require_connectivity,
                           bool peers_set) {
  CheckVerdict verdict = verdict_of_findings(report.findings);
  if (verdict.level == CheckLevel::Critical) return verdict;

  const Verdict of_node = verdict_of(report);
  const FabricPorts& ports = of_node.ports;
  const std::string cause = verdict.summary.empty() ? "" : "; " + verdict.summary;
  if (report.released_until) {
    const std::string released = "the devices are released for a driver reload" + cause;
    if (require_connectivity) return {CheckLevel::Unknown, "connectivity is untested, since " + released};
    return {verdict.level, released};
  }
  if (require_connectivity && !ports.cut_off.empty()) {
    return {CheckLevel::Critical, "no peer is reached on " + list_in_words(ports.cut_off) + cause};
  }
  // Before a warning, which --fail-on critical would let pass.
  const std::string in_maintenance = what_is_in_maintenance(report);
  if (require_connectivity && !in_maintenance.empty()) {
    return {CheckLevel::Unknown, "connectivity is untested, since " + in_maintenance + cause};
  }
  const std::string untested = require_connectivity ? what_is_untested(ports, daemon) : "";
  if (!untested.empty() && (peers_set || (daemon != nullptr && daemon->meshed))) {
    return {CheckLevel::Unknown, untested + cause};
  }
  if (verdict.level == CheckLevel::Warning) return verdict;
  if (!ports.unreadable.empty()) {
    return {CheckLevel::Unknown, "cannot read the state of " + list_in_words(ports.unreadable)};
  }
  if (daemon != nullptr && daemon->has_unknown_findings) {
    return {CheckLevel::Unknown, "the daemon reports a finding that this version does not know"};
  }

  if (!in_maintenance.empty()) {
    const std::string others = ports.active.empty() ? "" : "; besides, " + ports.summary();
    return {CheckLevel::Ok, "not judged: " + in_maintenance + others};
  }
  verdict.summary =
      report.snapshot.devices.empty() && ports.missing.empty() ? "no RDMA device" : ports.summary();
  if (!untested.empty()) verdict.summary += "; connectivity is untested, since no peers are set";
  return {CheckLevel::Ok, verdict.summary + reservation(of_node, report)};
}

}  // namespace rdmawatch
