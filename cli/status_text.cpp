#include "cli/status_text.h"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "model/node_snapshot.h"
#include "model/text.h"

namespace rdmawatch {
namespace {

Cell path_count_cell(const PathCount& count) {
  if (count.all == 0) return {"-", Tone::Faint};
  Tone tone = count.up == count.all ? Tone::Good : Tone::Plain;
  if (count.failed > 0) tone = count.up == 0 ? Tone::Bad : Tone::Warning;
  return {fmt::format("{}/{} up", count.up, count.all), tone};
}

Cell port_state_cell(const DaemonStatus::Port& port) {
  if (port.state.empty()) return {"unknown", Tone::Faint};
  if (port.state.starts_with("ACTIVE")) return {port.state, Tone::Good};
  return {port.physical_state.empty() ? port.state : fmt::format("{} ({})", port.state, port.physical_state),
          port.role == "fabric" ? Tone::Bad : Tone::Faint};
}

std::string status_ports(const DaemonStatus& status, const Terminal& terminal) {
  if (status.ports.empty() && status.missing_ports.empty()) return terminal.paragraph("No RDMA ports.");
  std::vector<Row> rows;
  for (const DaemonStatus::Port& port : status.ports) {
    // A port that is down shows a made-up rate.
    const bool has_rate = port.bits_per_second != 0 && port.state != "DOWN";
    Row& row = rows.emplace_back(Row{{port_name(port.device, port.port), Tone::Strong},
                                     port_state_cell(port),
                                     {port.link_layer},
                                     {has_rate ? format_rate(port.bits_per_second) : "-"},
                                     {port.address.empty() ? "-" : port.address}});
    if (status.meshed) row.push_back(path_count_cell(paths_of_port(status, port.device, port.port)));
    std::string why = port.reason;
    if (port.role == "fabric" && !port.left_out.empty()) why += "; no heartbeat: " + port.left_out;
    row.push_back({port.role});
    row.push_back({why, Tone::Faint});
  }
  std::vector<std::string> headings{"PORT", "STATE", "LINK", "RATE", "ADDRESS", "ROLE", "WHY"};
  if (status.meshed) headings.insert(headings.end() - 2, "PATHS");
  for (const std::string& name : status.missing_ports)
    rows.emplace_back(Row{{name, Tone::Strong}, {"MISSING", Tone::Bad}}).resize(headings.size());
  std::string text = terminal.table(headings, rows);
  for (const DaemonStatus::Port& port : status.ports) {
    if (port.bond.empty()) continue;
    text += terminal.paragraph(fmt::format("{} is on {}.", port_name(port.device, port.port), port.bond));
  }
  return text;
}

std::string status_gpus(const DaemonStatus& status, const Terminal& terminal) {
  std::vector<Row> rows;
  rows.reserve(status.gpus.size());
  for (const DaemonStatus::Gpu& gpu : status.gpus) {
    const bool any = !gpu.nearest_devices.empty();
    rows.push_back({{gpu.pci_address, Tone::Strong},
                    {any ? list_in_words(gpu.nearest_devices) : "-"},
                    {any ? gpu.distance : "-"},
                    {gpu.iommu.empty() ? "unknown" : gpu.iommu}});
  }
  return rows.empty() ? "" : terminal.table({"GPU", "NEAREST", "THROUGH", "IOMMU"}, rows) + '\n';
}

std::string tested_in_words(const DaemonStatus::Tested& tested) {
  if (tested.name == "pkey") return fmt::format("P_Key {:#06x}", tested.value);
  std::string name = tested.name == "gid_index" ? "GID index" : tested.name;
  std::replace(name.begin(), name.end(), '_', ' ');
  return fmt::format("{} {}", name, tested.value);
}

using SourcedValue = std::pair<std::string, std::string>;

// One row for each value and its source, with the ports that have it.
template <typename ValuesOf>
std::string status_values(const DaemonStatus& status, const Terminal& terminal, const char* heading,
                          ValuesOf values_of) {
  std::vector<SourcedValue> order;
  std::map<SourcedValue, std::vector<std::string>> ports;
  std::size_t meshed = 0;
  for (const DaemonStatus::Port& port : status.ports) {
    if (port.tested.empty()) continue;
    ++meshed;
    for (const SourcedValue& value : values_of(port)) {
      if (!ports.contains(value)) order.push_back(value);
      ports[value].push_back(port_name(port.device, port.port));
    }
  }
  std::vector<Row> rows;
  for (const SourcedValue& value : order) {
    const std::vector<std::string>& names = ports[value];
    rows.push_back({{value.first},
                    {names.size() == meshed && meshed > 1 ? "every meshed port" : list_in_words(names)},
                    {value.second, Tone::Faint}});
  }
  return rows.empty() ? "" : terminal.table({heading, "ON", "FROM"}, rows) + '\n';
}

std::vector<SourcedValue> tested_values(const DaemonStatus::Port& port) {
  std::vector<SourcedValue> values;
  values.reserve(port.tested.size());
  for (const DaemonStatus::Tested& tested : port.tested)
    values.emplace_back(tested_in_words(tested), tested.source);
  return values;
}

std::vector<SourcedValue> switch_values(const DaemonStatus::Port& port) {
  if (port.switch_source.empty()) return {};
  if (port.switch_name.empty()) return {SourcedValue("unknown", "not in " + port.switch_source)};
  return {SourcedValue(port.switch_name, port.switch_source)};
}

Row status_peer_row(const DaemonStatus& status, const DaemonStatus::Peer& peer) {
  PathCount count;
  std::optional<Duration> slowest;
  for (const DaemonStatus::Path& path : status.paths) {
    if (path.peer != peer.name) continue;
    count.add(path);
    slowest = std::max(slowest, path.rtt);
  }
  Tone tone = peer.state == "answering" ? Tone::Good : Tone::Warning;
  std::string note = peer.detail;
  if (peer.maintenance_until) {
    tone = Tone::Faint;
    note = fmt::format("in maintenance for {} more", format_duration(*peer.maintenance_until - status.time));
  }
  return {{peer.name, Tone::Strong},
          {peer.state, tone},
          path_count_cell(count),
          {slowest ? format_duration(*slowest) : "-"},
          {note, Tone::Faint}};
}

std::string status_mesh(const DaemonStatus& status, const Terminal& terminal) {
  if (status.released_until) return terminal.paragraph("No heartbeat while the devices are released.");
  if (!status.meshed) return terminal.paragraph("No heartbeat: the settings name no peers.");
  std::vector<Row> peers;
  peers.reserve(status.peers.size());
  for (const DaemonStatus::Peer& peer : status.peers) peers.push_back(status_peer_row(status, peer));
  std::string text =
      peers.empty() ? "" : terminal.table({"PEER", "DAEMON", "PATHS", "MAX RTT", "NOTE"}, peers);
  text += terminal.paragraph(
      fmt::format("Tested {} of {} listed peers so far.", status.members_covered, status.members));
  if (status.members_mapped > 0)
    text +=
        terminal.paragraph(fmt::format("The map has the switch of {} listed nodes.", status.members_mapped));

  std::vector<Row> troubled;
  for (const DaemonStatus::Path& path : status.paths) {
    if (path.state == "up") continue;
    troubled.push_back({{port_name(path.device, path.port)},
                        {path.peer + " " + port_name(path.peer_device, path.peer_port)},
                        {path.state, path.state == "failed" ? Tone::Bad : Tone::Faint},
                        {path.note, Tone::Faint}});
  }
  if (!troubled.empty()) text += '\n' + terminal.table({"FROM", "TO", "PATH", "NOTE"}, troubled);
  return text;
}

std::string owners_of_queue_pairs(const DaemonStatus& status, const Finding& finding,
                                  const Terminal& terminal) {
  if (finding.code != Code::TrafficBlackhole && finding.code != Code::ConnectionStalled) return {};
  std::string text;
  for (const QueuePairOwner& owner : status.owners) {
    if (owner.device != finding.device || owner.port != finding.port) continue;
    const std::string process = owner.process.empty() ? "unnamed" : owner.process;
    text += terminal.paragraph(fmt::format("{} (pid {}): {}", process, owner.pid, owner.queue_pairs), 4);
  }
  return text.empty() ? text : terminal.paragraph("Queue pairs on this port, by owner:", 2) + text;
}

std::string status_findings(const DaemonStatus& status, const Terminal& terminal) {
  std::string text;
  for (const Finding& finding : status.findings) {
    if (!text.empty()) text += '\n';
    text += terminal.finding(finding) + owners_of_queue_pairs(status, finding, terminal);
    text += terminal.paragraph(fmt::format("Since: {} ({} ago)", format_rfc3339(finding.since),
                                           format_duration(status.time - finding.since)),
                               2);
  }
  if (status.findings.empty()) text = terminal.paragraph("No findings.");
  for (const std::string& notice : status.notices) text += terminal.paragraph("Notice: " + notice);
  if (status.signal_gaps) text += terminal.gaps(*status.signal_gaps);
  return text;
}

std::string status_heading(const DaemonStatus& status, const Terminal& terminal) {
  Tone tone = status.verdict == "critical" ? Tone::Bad : Tone::Warning;
  if (status.verdict == "ok") tone = status.health == "healthy" ? Tone::Good : Tone::Plain;
  std::string text = fmt::format(
      "{}: {} {}\n", terminal.paint(Tone::Strong, status.node), terminal.paint(tone, status.verdict),
      terminal.paint(Tone::Faint,
                     fmt::format("(rdmawatch {}, {})", status.version, format_rfc3339(status.time))));
  if (!status.headline.empty()) text += terminal.paragraph(status.headline + ". " + status.detail);
  return text;
}

}  // namespace

std::string status_text(const DaemonStatus& status, const Terminal& terminal, FindingsPlace place) {
  const std::string tables = status_ports(status, terminal) + '\n' + status_gpus(status, terminal) +
                             status_values(status, terminal, "BEATS USE", tested_values) +
                             status_values(status, terminal, "SWITCH", switch_values) +
                             status_mesh(status, terminal);
  const std::string findings = status_findings(status, terminal);
  return status_heading(status, terminal) + '\n' +
         (place == FindingsPlace::First ? findings + '\n' + tables : tables + '\n' + findings);
}

}  // namespace rdmawatch
