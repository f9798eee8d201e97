#include "exporters/verdict.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <set>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "model/text.h"

namespace rdmawatch {
namespace {

struct Ruling {
  Health state;
  std::string headline;
  std::vector<std::string> sentences;
};

// For a clause that starts with a word, and not with a name.
std::string as_sentence(std::string clause) {
  clause.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(clause.front())));
  return clause + '.';
}

std::string headline_of_fault(const Finding& fault) {
  if (fault.code == Code::NoPeerAnswers) return "The management network needs attention";
  const char* what = fault.severity == Severity::Critical ? "has a fault" : "needs attention";
  if (fault.scope == Scope::Peer)
    return fmt::format("Peer {} {}", fault.culprit.empty() ? fault.peer : fault.culprit, what);
  std::string subject = fault.scope == Scope::Node ? "This node" : "The fabric";
  if (fault.scope == Scope::Fabric && !fault.switch_name.empty()) subject = "Switch " + fault.switch_name;
  // This node only witnesses it.
  if (fault.code == Code::PeerIsolated) return fmt::format("{} {} at {}", subject, what, fault.peer);
  if (fault.device.empty()) return fmt::format("{} {}", subject, what);
  return fmt::format("{} {}: {}{}", subject, what,
                     fault.port ? port_name(fault.device, *fault.port) : fault.device,
                     fault.peer.empty() ? "" : " to " + fault.peer);
}

Ruling rule_on_faults(const Report& report, const FabricPorts& ports,
                      const std::vector<const Finding*>& faults) {
  // Among the worst, this node's own come first, and a peer's last.
  const Finding& first = **std::ranges::min_element(faults, {}, [](const Finding* each) {
    return std::tuple(each->severity != Severity::Critical, each->scope != Scope::Node,
                      each->scope == Scope::Peer);
  });
  Ruling ruling{first.severity == Severity::Critical ? Health::Critical : Health::Warning,
                headline_of_fault(first),
                {first.summary}};
  if (faults.size() > 1)
    ruling.sentences.push_back("See " + count_of(faults.size() - 1, "more finding") + '.');
  // Without the peers' answers nothing is known of the fabric, or of this node's part in it.
  const bool may_be_this_node = std::ranges::any_of(faults, [](const Finding* each) {
    return each->scope == Scope::Node || each->code == Code::NoPeerAnswers;
  });
  if (!may_be_this_node && report.maintenance.empty() && report.starting.empty() &&
      ports.active.size() == ports.expected) {
    ruling.sentences.emplace_back("Nothing points at this node.");
  }
  return ruling;
}

// Paths that never worked may be so by design, such as those of a storage rail for each rack.
std::vector<std::string> peers_lost_without_finding(const Report& report) {
  std::set<std::string> peers;
  for (const PathView& path : report.mesh.paths) {
    if (path.seen.state != PathState::Failed || !path.worked) continue;
    if (std::ranges::count(report.findings, path.peer, &Finding::peer) == 0) peers.insert(path.peer);
  }
  return {peers.begin(), peers.end()};
}

std::string headline_of_doubt(const FabricPorts& ports) {
  if (!ports.missing.empty()) return "Missing: " + list_in_words(ports.missing, 2);
  if (!ports.down.empty()) return "Not active: " + list_in_words(ports.down, 2);
  if (!ports.unreadable.empty()) return "Cannot read " + list_in_words(ports.unreadable, 2);
  if (!ports.active.empty() && !ports.cut_off.empty())
    return "No peer is reached on " + list_in_words(ports.cut_off, 2);
  return {};
}

Ruling rule_without_faults(const Report& report, const FabricPorts& ports) {
  const std::string summary = as_sentence(ports.summary());
  if (report.released_until) {
    return {Health::Maintenance, "Released for a driver reload", {"Nothing is tested until it ends."}};
  }
  if (!report.starting.empty()) return {Health::Starting, "Starting"};
  if (std::string doubt = headline_of_doubt(ports); !doubt.empty())
    return {Health::Unknown, std::move(doubt), {summary}};
  if (const auto lost = peers_lost_without_finding(report); !lost.empty()) {
    return {Health::Unknown,
            "No fault is confirmed",
            {fmt::format("Heartbeats to {} fail, and the cause is not known yet.", list_in_words(lost))}};
  }
  if (!report.maintenance.empty()) return {Health::Maintenance, "In maintenance"};
  if (report.snapshot.devices.empty())
    return {Health::Untested, "No RDMA device", {"There is nothing to watch on this node."}};
  if (ports.active.empty())
    return {Health::Untested, "No fabric port", {"No port that is meant for jobs is active."}};
  if (ports.untested.empty()) {
    return {Health::Healthy, "Healthy", {summary, "Heartbeats reach peers on every fabric port."}};
  }
  const bool all = ports.untested.size() == ports.active.size();
  return {Health::Untested,
          "Ports are up, paths are untested",
          {summary, fmt::format("Connectivity is untested{}: {}.",
                                all ? "" : " on " + list_in_words(ports.untested), ports.why_untested)}};
}

}  // namespace

std::string_view name_of(Health health) {
  constexpr std::array<std::string_view, 7> kNames{"healthy",     "untested", "starting", "unknown",
                                                   "maintenance", "warning",  "critical"};
  return kNames.at(static_cast<std::size_t>(health));
}

std::string_view verdict_word(Health health) {
  if (health == Health::Healthy || health == Health::Untested) return "ok";
  return name_of(health == Health::Starting ? Health::Unknown : health);
}

std::string_view name_of(CheckLevel level) {
  constexpr std::array<std::string_view, 4> kNames{"OK", "WARNING", "CRITICAL", "UNKNOWN"};
  return kNames.at(static_cast<std::size_t>(level));
}

Verdict verdict_of(const Report& report) {
  FabricPorts ports(report);
  std::vector<const Finding*> faults;
  for (const Finding& finding : report.findings) {
    if (finding.severity != Severity::Info) faults.push_back(&finding);
  }
  Ruling ruling = faults.empty() ? rule_without_faults(report, ports) : rule_on_faults(report, ports, faults);
  if (!report.starting.empty()) ruling.sentences.push_back(report.starting);
  for (const MaintenanceWindow& window : report.maintenance)
    ruling.sentences.push_back("Not judged: " + maintenance_text(window) + '.');
  return {std::move(ports), ruling.state, std::move(ruling.headline),
          fmt::format("{}", fmt::join(ruling.sentences, " "))};
}

}  // namespace rdmawatch
