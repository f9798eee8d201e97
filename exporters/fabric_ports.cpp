#include "exporters/fabric_ports.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "exporters/report_lookup.h"
#include "model/text.h"

namespace rdmawatch {
namespace {

bool starts_at(const PathView& path, const PortAssessment& port) {
  return path.port == port.port && path.device == port.device;
}

bool has_path(const Report& report, const PortAssessment& port, PathState state) {
  return std::ranges::any_of(report.mesh.paths, [&](const PathView& path) {
    return path.seen.state == state && starts_at(path, port);
  });
}

bool findings_cut_off(const Report& report, const PortAssessment& port) {
  return std::ranges::any_of(report.findings, [&port](const Finding& finding) {
    if (finding.device != port.device || finding.port != port.port) return false;
    return finding.code == Code::PortIsolated || finding.code == Code::NoPeerReachable ||
           (finding.code == Code::TrafficBlackhole && finding.severity == Severity::Critical);
  });
}

// A path that passes only small packets, or only another class or partition, is of no use to a job. A class
// that is only UCX's default must not stop a site's jobs, but NCCL's does.
bool no_path_serves_jobs(const Report& report, const PortAssessment& port) {
  std::set<std::string_view> reached;
  std::set<std::string_view> useless;
  for (const PathView& path : report.mesh.paths) {
    if (!starts_at(path, port) || path.seen.state != PathState::Up) continue;
    reached.insert(path.peer);
    if (std::ranges::count(path.dropped_classes, 0, &JobValue::value) > 0) useless.insert(path.peer);
  }
  for (const Finding& finding : report.findings) {
    const bool stops_jobs = finding.code == Code::MtuBlackhole || finding.code == Code::TrafficClassDropped ||
                            (finding.code == Code::PartitionMismatch && reached.contains(finding.peer));
    if (stops_jobs && finding.severity == Severity::Critical && finding.device == port.device &&
        finding.port == port.port) {
      useless.insert(finding.peer);
    }
  }
  return !useless.empty() && useless.size() >= reached.size();
}

bool reaches_no_peer(const Report& report, const PortAssessment& port) {
  return no_path_serves_jobs(report, port) ||
         (!has_path(report, port, PathState::Up) &&
          (has_path(report, port, PathState::Failed) || findings_cut_off(report, port)));
}

std::string why_port_is_untested(const Report& report, const PortAssessment& port) {
  const MeshView& mesh = report.mesh;
  if (!mesh.enabled) return "no heartbeat runs";
  for (const MeshPortView& meshed : mesh.ports) {
    if (meshed.facts.port == port.port && meshed.facts.device == port.device && !meshed.left_out.empty())
      return meshed.left_out;
  }
  for (const PathView& path : mesh.paths) {
    if (starts_at(path, port) && !path.note.empty()) return path.note;
  }
  if (has_path(report, port, PathState::Unknown)) return "no test has ended yet";
  if (mesh.members == 0) return "the peer list names no other node";
  const bool heard = std::ranges::count(mesh.peers, PeerState::Answering, &PeerView::state) > 0;
  return heard ? "no peer has a port to pair it with" : "no peer answers over TCP";
}

void add_fabric_port(FabricPorts& ports, const Report& report, const DeviceSnapshot& device,
                     const PortSnapshot& port, const PortAssessment& assessment) {
  const std::string name = port_name(device.name, port.number);
  const bool read = port.state && !device.stalled_for;
  if (!read) {
    ports.unreadable.push_back(name);
  } else {
    (port.active() ? ports.active : ports.down).push_back(name);
  }
  if ((read && !port.active()) || reaches_no_peer(report, assessment)) {
    ports.cut_off.push_back(name);
  } else if (!has_path(report, assessment, PathState::Up)) {
    if (ports.untested.empty()) ports.why_untested = why_port_is_untested(report, assessment);
    ports.untested.push_back(name);
  }
}

}  // namespace

FabricPorts::FabricPorts(const Report& report) : expected(report.missing_ports.size()) {
  std::vector<std::string> spares;
  for (const DeviceSnapshot& device : report.snapshot.devices) {
    if (device.stalled_for && device.ports.empty()) unreadable.push_back(device.name);
    for (const PortSnapshot& port : device.ports) {
      const PortAssessment* assessment = assessment_of(report, device, port);
      if (assessment == nullptr) continue;
      if (assessment->role == PortRole::Spare) spares.push_back(port_name(device.name, port.number));
      if (assessment->role != PortRole::Fabric) continue;
      ++expected;
      if (maintenance_remaining(report.maintenance, device.name, port.number) == 0s) {
        add_fabric_port(*this, report, device, port, *assessment);
      } else if (port.active()) {
        ++active_in_maintenance;
      }
    }
  }
  for (const MissingPort& port : report.missing_ports) {
    if (maintenance_remaining(report.maintenance, port.device, port.port) == 0s)
      missing.push_back(port.name());
  }
  // A node that has been dead since its first day has only ports that were never active.
  if (active.empty() && cut_off.empty() && unreadable.empty() && report.maintenance.empty()) cut_off = spares;
}

std::string FabricPorts::summary() const {
  std::string text = fmt::format("{} fabric {} active", active.empty() ? "no" : std::to_string(active.size()),
                                 active.size() <= 1 ? "port is" : "ports are");
  const auto add = [&text](const char* words, const std::vector<std::string>& names) {
    if (!names.empty()) text += words + list_in_words(names);
  };
  std::vector<std::string> unreached = cut_off;
  std::erase_if(unreached, [this](const std::string& name) { return std::ranges::count(active, name) == 0; });
  add(", but no peer is reached on ", unreached);
  add("; down, but no fault so far: ", down);
  add("; gone, but no fault so far: ", missing);
  add("; cannot read the state of ", unreadable);
  return text;
}

}  // namespace rdmawatch
