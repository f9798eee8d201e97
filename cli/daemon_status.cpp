#include "cli/daemon_status.h"

#include <algorithm>
#include <cerrno>
#include <utility>

#include <fmt/format.h>

#include "cli/daemon_client.h"
#include "exporters/report_json.h"
#include "model/json.h"
#include "model/signals_json.h"
#include "model/text.h"

namespace rdmawatch {

namespace {

std::string bond_text(const Json& bond) {
  std::string text = get_or(bond, "name", std::string());
  char separator = ':';
  for (const Json& member : get_or(bond, "members", std::vector<Json>())) {
    std::string state = "unknown";
    if (bool up = false; get(member, "up", up)) state = up ? "up" : "down";
    if (state == "up" && get_or(member, "standby", false)) state = "standby";
    if (std::uint64_t rate = 0; get(member, "rate_bits_per_second", rate))
      state += " at " + format_rate(rate);
    text +=
        fmt::format("{} {} {}", std::exchange(separator, ','), get_or(member, "name", std::string()), state);
  }
  return text;
}

}  // namespace

void from_json(const Json& json, DaemonStatus::Tested& tested) {
  JSON_GET(json, tested, name, value, source);
}

void from_json(const Json& json, DaemonStatus::Port& port) {
  port.bond = bond_text(get_or(json, "bond", Json::object()));
  JSON_GET(json, port, device, port, state, physical_state, link_layer, role, reason);
  get(json, "rate_bits_per_second", port.bits_per_second);
  const Json mesh = get_or(json, "mesh", Json::object());
  JSON_GET(mesh, port, left_out, tested, switch_source);
  get(mesh, "switch", port.switch_name);
  if (port.link_layer == "InfiniBand") {
    if (unsigned lid = 0; get(json, "lid", lid)) port.address = fmt::format("LID {:#x}", lid);
  } else if (std::string gid; get(json, "gid", gid)) {
    port.address = fmt::format("{} (GID {})", gid, get_or(json, "gid_index", 0));
  }
}

void from_json(const Json& json, DaemonStatus::Gpu& gpu) {
  JSON_GET(json, gpu, pci_address, nearest_devices, distance, iommu);
}

void from_json(const Json& json, DaemonStatus::Peer& peer) {
  get(json, "peer", peer.name);
  JSON_GET(json, peer, state, detail, maintenance_until);
}

void from_json(const Json& json, DaemonStatus::Path& path) {
  JSON_GET(json, path, device, port, peer, peer_device, peer_port, state, note, dropped_traffic_classes,
           worked);
  get(json, "rtt_seconds", path.rtt);
}

void from_json(const Json& json, DaemonStatus& status) {
  if (get_or(json, "schema", 0) != 1) throw JsonError{"is not 1", ".schema"};
  JSON_REQUIRE(json, status, ports, paths);
  JSON_GET(json, status, node, version, sysfs, time, released_until, maintenance, peers, notices);
  get(json, "queue_pair_owners", status.owners);
  JSON_GET(json, status, signal_gaps, verdict);
  for (const Json& missing : get_or(json, "missing_ports", std::vector<Json>())) {
    MissingPort port;
    JSON_GET(missing, port, device, port);
    status.missing_ports.push_back(port.name());
  }
  const Json health = get_or(json, "health", Json::object());
  get(health, "state", status.health);
  JSON_GET(health, status, headline, detail);
  get(get_or(json, "gpudirect", Json::object()), "gpus", status.gpus);
  const Json mesh = get_or(json, "mesh", Json::object());
  get(mesh, "enabled", status.meshed);
  JSON_GET(mesh, status, members, members_covered, members_mapped);

  std::vector<ReportedFinding> findings;
  require(json, "findings", findings);
  for (ReportedFinding& one : findings) {
    if (one.known) {
      status.findings.push_back(std::move(*one.known));
      continue;
    }
    if (one.severity != name_of(Severity::Info) && one.scope != name_of(Scope::Peer))
      status.has_unknown_findings = true;
    status.notices.push_back(fmt::format("the daemon reports {} ({}), which this version does not know: {}",
                                         one.code, one.severity, one.summary));
  }
}

Result<DaemonStatus> parse_daemon_status(std::string_view text) {
  const auto document = parse_json(text);
  auto status = document ? read_json<DaemonStatus>(*document, "status") : document.error();
  if (!status) return status.error().within("cannot read the daemon's answer");
  status->text = text;
  return status;
}

Result<DaemonStatus> fetch_daemon_status(const std::string& socket, Duration patience) {
  const auto answer = ask_daemon(socket, "/api/v1/status", patience);
  if (!answer) return answer.error();
  return parse_daemon_status(*answer);
}

bool DaemonStatus::hears_a_peer() const { return std::ranges::count(peers, "answering", &Peer::state) > 0; }

bool means_no_daemon(const Error& error) { return error.code == ENOENT || error.code == ECONNREFUSED; }

void PathCount::add(const DaemonStatus::Path& path) {
  ++all;
  if (path.state == "up") ++up;
  if (path.state == "failed") ++failed;
}

PathCount paths_of_port(const DaemonStatus& status, const std::string& device, int port) {
  PathCount count;
  for (const DaemonStatus::Path& path : status.paths) {
    if (path.port == port && path.device == device) count.add(path);
  }
  return count;
}

}  // namespace rdmawatch
