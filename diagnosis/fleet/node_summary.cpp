#include "diagnosis/fleet/node_summary.h"

namespace rdmawatch {
namespace {

std::string place_in(const Json& json, const char* device_key, const char* port_key) {
  const auto device = get_or(json, device_key, std::string());
  const auto port = get_or(json, port_key, std::optional<int>());
  return port ? port_name(device, *port) : device;
}

}  // namespace

void from_json(const Json& json, SummaryFinding& finding) {
  JSON_REQUIRE(json, finding, code, since);
  JSON_GET(json, finding, peer, summary, advice);
  get(json, "switch", finding.switch_name);
  finding.severity =
      get_enum(json, "severity", {Severity::Info, Severity::Critical}).value_or(Severity::Warning);
  finding.scope = get_enum(json, "scope", {Scope::Node, Scope::Peer}).value_or(Scope::Fabric);
  finding.place = place_in(json, "device", "port");
  finding.peer_place = place_in(json, "peer_device", "peer_port");
}

void from_json(const Json& json, NodePort& place) { JSON_REQUIRE(json, place, node, port); }

void from_json(const Json& json, SummaryPort& port) {
  JSON_GET(json, port, in_maintenance, board_id, firmware, mtu, gid_index, paths_up, reached);
  get(json, "rate_bits_per_second", port.bits_per_second);
  get(json, "switch", port.switch_name);
  port.name = place_in(json, "device", "port");
  port.ethernet = get_enum(json, "link_layer", {LinkLayer::Ethernet}).has_value();
  port.active = get_enum(json, "state", {PortState::Active}).has_value();
}

void from_json(const Json& json, NodeSummary& summary) {
  JSON_REQUIRE(json, summary, version, in_maintenance, findings, ports);
  require(json, "node", summary.node_name);
  JSON_GET(json, summary, starting);
  summary.reached = true;
  summary.released = json.contains("released_until");
  std::erase_if(summary.findings, [](const auto& finding) { return finding.severity == Severity::Info; });
}

std::vector<SummaryPort> summary_ports(const NodeFacts& facts) {
  std::vector<SummaryPort> ports;
  for (const PortFacts& port : facts) {
    ports.push_back({.name = port_name(port.device, port.port),
                     .ethernet = port.link_layer == LinkLayer::Ethernet,
                     .active = port.active,
                     .board_id = port.board_id,
                     .firmware = port.firmware,
                     .bits_per_second = port.bits_per_second,
                     .mtu = port.mtu,
                     .gid_index = port.gid_index});
  }
  return ports;
}

}  // namespace rdmawatch
