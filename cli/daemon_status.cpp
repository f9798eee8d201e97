#include "cli/daemon_status.h"

#include <algorithm>
#include <cerrno>
#include <ctime>
#include <initializer_list>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cli/daemon_client.h"
#include "model/catalogue.h"
#include "model/snapshot_json.h"

namespace rdmawatch {
namespace {

using nlohmann::json;

std::string text_at(const json& object, const char* key) { return object.value(key, std::string()); }

const json& list_at(const json& object, const char* key) {
  static const json kEmpty = json::array();
  const auto found = object.find(key);
  return found == object.end() ? kEmpty : *found;
}

template <typename Enum>
std::optional<Enum> enum_at(const json& object, const char* key, std::initializer_list<Enum> values) {
  for (const Enum value : values) {
    if (name_of(value) == text_at(object, key)) return value;
  }
  return std::nullopt;
}

WallTime time_at(const json& object, const char* key) {
  const std::string text = text_at(object, key);
  std::tm parts{};
  const char* rest = ::strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S.", &parts);
  if (rest == nullptr || parts.tm_year < 70 || parts.tm_year > 300) return {};
  std::chrono::milliseconds fraction{};
  for (const char digit : std::string_view(rest).substr(0, 3)) fraction = 10 * fraction + 1ms * (digit - '0');
  return std::chrono::system_clock::from_time_t(::timegm(&parts)) + fraction;
}

std::string address_in_words(const json& port) {
  if (text_at(port, "link_layer") == "InfiniBand") {
    return port.contains("lid") ? fmt::format("LID {:#x}", port.value("lid", 0U)) : "";
  }
  if (!port.contains("gid")) return {};
  return fmt::format("{} (GID {})", text_at(port, "gid"), port.value("gid_index", 0));
}

DaemonStatus::Port status_port_from(const json& port) {
  return {.device = text_at(port, "device"),
          .port = port.value("port", 0),
          .state = text_at(port, "state"),
          .physical_state = text_at(port, "physical_state"),
          .link_layer = text_at(port, "link_layer"),
          .bits_per_second = port.value("rate_bits_per_second", std::uint64_t{0}),
          .address = address_in_words(port),
          .role = text_at(port, "role"),
          .reason = text_at(port, "reason"),
          .left_out = text_at(port.value("mesh", json::object()), "left_out")};
}

DaemonStatus::Path status_path_from(const json& path) {
  DaemonStatus::Path read{.device = text_at(path, "device"),
                          .port = path.value("port", 0),
                          .peer = text_at(path, "peer"),
                          .peer_device = text_at(path, "peer_device"),
                          .peer_port = path.value("peer_port", 0),
                          .state = text_at(path, "state"),
                          .note = text_at(path, "note")};
  if (path.contains("rtt_seconds"))
    read.rtt = from_seconds(std::clamp(path.value("rtt_seconds", 0.0), 0.0, 1e6));
  return read;
}

void take_status_finding(const json& object, DaemonStatus& status) {
  const auto code = code_named(text_at(object, "code"));
  const auto severity = enum_at(object, "severity", {Severity::Info, Severity::Warning, Severity::Critical});
  const auto scope = enum_at(object, "scope", {Scope::Node, Scope::Peer, Scope::Fabric});
  if (!code || !severity || !scope) {
    status.has_unknown_findings =
        status.has_unknown_findings || (severity != Severity::Info && scope != Scope::Peer);
    status.notices.push_back(fmt::format("the daemon reports {} ({}), which this version does not know: {}",
                                         text_at(object, "code"), text_at(object, "severity"),
                                         text_at(object, "summary")));
    return;
  }
  status.findings.push_back(
      {.code = *code,
       .severity = *severity,
       .scope = *scope,
       .device = text_at(object, "device"),
       .port = object.contains("port") ? std::optional(object.value("port", 0)) : std::nullopt,
       .peer = text_at(object, "peer"),
       .culprit = text_at(object, "culprit"),
       .direction = enum_at(object, "direction", {Direction::Outbound, Direction::Inbound, Direction::Both}),
       .summary = text_at(object, "summary"),
       .evidence = list_at(object, "evidence").get<std::vector<std::string>>(),
       .advice = text_at(object, "advice"),
       .since = time_at(object, "since")});
}

DaemonStatus status_from(const json& document) {
  const json mesh = document.value("mesh", json::object());
  DaemonStatus status{.node = text_at(document, "node"),
                      .version = text_at(document, "version"),
                      .sysfs = text_at(document, "sysfs"),
                      .time = time_at(document, "time"),
                      .meshed = mesh.value("enabled", false),
                      .members = mesh.value("members", std::uint64_t{0}),
                      .members_covered = mesh.value("members_covered", std::uint64_t{0}),
                      .notices = list_at(document, "notices").get<std::vector<std::string>>()};
  for (const json& port : document.at("ports")) status.ports.push_back(status_port_from(port));
  for (const json& path : document.at("paths")) status.paths.push_back(status_path_from(path));
  for (const json& finding : document.at("findings")) take_status_finding(finding, status);
  for (const json& peer : list_at(document, "peers")) {
    status.peers.push_back({text_at(peer, "peer"), text_at(peer, "state"), text_at(peer, "detail")});
  }
  for (const json& owner : list_at(document, "queue_pair_owners")) {
    status.owners.push_back({text_at(owner, "device"), owner.value("port", 0), owner.value("pid", 0),
                             text_at(owner, "process"), owner.value("queue_pairs", 0)});
  }
  return status;
}

}  // namespace

Result<DaemonStatus> parse_daemon_status(std::string_view text) {
  constexpr std::string_view kContext = "cannot read the daemon's answer";
  const auto document = parse_json(text);
  if (!document) return document.error().within(kContext);
  try {
    if (document->value("schema", 0) != 1) return Error{"its schema is not 1"}.within(kContext);
    DaemonStatus status = status_from(*document);
    status.text = text;
    return status;
  } catch (const json::exception& error) {
    return Error{error.what()}.within(kContext);
  }
}

Result<DaemonStatus> fetch_daemon_status(const std::string& socket, Duration patience) {
  const auto answer = ask_daemon(socket, "/api/v1/status", patience);
  if (!answer) return answer.error();
  return parse_daemon_status(*answer);
}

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
