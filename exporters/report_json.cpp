#include "exporters/report_json.h"

#include <algorithm>
#include <span>
#include <string>

#include <fmt/format.h>

#include "exporters/measure_names.h"
#include "exporters/report_lookup.h"
#include "exporters/verdict.h"
#include "model/catalogue.h"
#include "model/signals_json.h"
#include "model/version.h"

namespace rdmawatch {
namespace {

template <typename Items, typename Convert>
Json array_of(const Items& items, Convert convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

WallTime wall_time_of(Instant instant, Moment now) {
  return now.wall - std::chrono::duration_cast<WallTime::duration>(now.steady - instant);
}

Json device_json(const DeviceSnapshot& device) {
  Json object{{"device", device.name}};
  put_unless_empty(object, "driver", device.driver);
  put_unless_empty(object, "description", device.description);
  put_unless_empty(object, "firmware", device.firmware);
  put_unless_empty(object, "board_id", device.board_id);
  put_unless_empty(object, "hca_type", device.hca_type);
  put_unless_empty(object, "node_guid", format_guid(device.node_guid));
  if (device.pci) put_unless_empty(object, "pci_address", device.pci->address);
  put(object, "stalled_seconds", device.stalled_for);
  JSON_PUT(object, device, links, temperatures, dma_buf);
  return object;
}

void put_link(Json& object, const PortSnapshot& port) {
  JSON_PUT(object, port, link_layer, state, physical_state);
  if (port.rate) {
    put(object, "rate_bits_per_second", port.rate->bits_per_second);
    put(object, "lanes", port.rate->lanes);
    put_unless_empty(object, "speed", port.rate->speed);
  }
  put(object, "mtu", port.active_mtu);
}

void put_addresses(Json& object, const PortSnapshot& port) {
  JSON_PUT(object, port, lid, sm_lid);
  if (port.pkeys)
    object["pkeys"] = array_of(*port.pkeys, [](PKey key) { return fmt::format("{:#06x}", key); });
  if (const auto entry = address_of(port)) {
    put(object, "gid", entry->gid.text());
    put(object, "gid_index", entry->index);
  }
  if (port.netdev) put_unless_empty(object, "netdev", port.netdev->name);
}

Json totals_json(const Measures& measures) {
  Json totals = Json::object();
  for (const MeasureName& named : kMeasureNames) {
    if (const auto& tally = measures[named.measure]) totals[std::string(named.name)] = tally->total;
  }
  return totals;
}

Json bond_member_json(const BondMember& member) {
  Json object{{"totals", totals_json(member.measures)}};
  JSON_PUT(object, member, name, up, standby);
  put(object, "rate_bits_per_second", member.bits_per_second);
  if (member.pci) put(object, "pci_address", member.pci->address);
  return object;
}

void put_counts(Json& object, const PortSnapshot& port) {
  object["totals"] = totals_json(port.measures);
  Json& saturated = object["saturated_counters"] = Json::array();
  for (const Counter& counter : port.counters) {
    if (counter.saturated) saturated.push_back(counter.name);
  }
}

Json tested_json(const TestedValues& tested) {
  Json list = Json::array();
  const auto add = [&list](const char* name, const JobValue& each) {
    list.push_back({{"name", name}, {"value", each.value}, {"source", each.source}});
  };
  for (const JobValue& each : tested.traffic_classes) add("traffic_class", each);
  add("service_level", tested.service_level);
  if (tested.gid_index) add("gid_index", *tested.gid_index);
  if (tested.pkey) add("pkey", *tested.pkey);
  return list;
}

Json port_json(const Report& report, const DeviceSnapshot& device, const PortSnapshot& port) {
  Json object{{"device", device.name}, {"port", port.number}};
  put_link(object, port);
  put_addresses(object, port);
  put_counts(object, port);
  if (port.bond) {
    object["bond"] = {{"name", port.bond->name}, {"members", array_of(port.bond->members, bond_member_json)}};
  }
  put(object, "read_at_monotonic_seconds", device.read_at.time_since_epoch());
  if (port.packets_age > Duration::zero()) put(object, "packets_age_seconds", port.packets_age);
  if (port.bytes_age > Duration::zero()) put(object, "bytes_age_seconds", port.bytes_age);
  if (const PortAssessment* assessment = assessment_of(report, device, port)) {
    JSON_PUT(object, *assessment, role, reason);
  }
  for (const MeshPortView& meshed : report.mesh.ports) {
    if (meshed.facts.port != port.number || meshed.facts.device != device.name) continue;
    JSON_PUT(object["mesh"], meshed.tally, beats_sent, beats_failed);
    put_unless_empty(object["mesh"], "left_out", meshed.left_out);
    put_unless_empty(object["mesh"], "switch", meshed.facts.switch_name);
    put_unless_empty(object["mesh"], "switch_source", meshed.switch_source);
    if (meshed.left_out.empty()) object["mesh"]["tested"] = tested_json(meshed.tested);
  }
  return object;
}

Json peer_json(const PeerView& peer, Moment now) {
  Json object{{"peer", peer.name}};
  JSON_PUT(object, peer, state, neighbour);
  put(object, "since", wall_time_of(peer.since, now));
  put_unless_empty(object, "detail", peer.detail);
  if (peer.in_maintenance(now.steady))
    put(object, "maintenance_until", wall_time_of(*peer.maintenance_until, now));
  return object;
}

Json path_json(const PathView& path, Moment now) {
  Json object;
  JSON_PUT(object, path, device, port, peer, peer_device, peer_port, cross_rail, worked, beats_sent,
           beats_failed);
  put(object, "state", path.seen.state);
  put_unless_empty(object, "note", path.note);
  if (path.seen.state != PathState::Unknown) put(object, "since", wall_time_of(path.seen.since, now));
  if (path.seen.state == PathState::Up) put(object, "rtt_seconds", path.quality.rtt);
  put(object, "baseline_rtt_seconds", path.quality.baseline);
  if (path.seen.state == PathState::Up) {
    put(object, "traffic_class", path.traffic_class);
    put(object, "loss_evidence",
        path.quality.loss.evidence == LossEvidence::Trains ? "trains" : "late_beats");
  }
  for (const JobValue& each : path.dropped_classes) object["dropped_traffic_classes"].push_back(each.value);
  if (path.defect) put(object, "defect", path.defect->full_size_only ? "full_size" : "flow_label");
  return object;
}

Json mesh_json(const MeshView& mesh) {
  Json object{{"enabled", mesh.enabled}};
  if (mesh.enabled)
    JSON_PUT(object, mesh, self, members, members_covered, members_mapped, queue_pairs, connections);
  return object;
}

void put_jobs(Json& list, std::span<const Finding> findings) {
  for (std::size_t index = 0; index < findings.size(); ++index) {
    if (!findings[index].jobs.empty()) list[index]["jobs"] = findings[index].jobs;
  }
}

Json gpu_json(const NearestAdapters& nearest) {
  Json object{{"pci_address", nearest.gpu.address}, {"nearest_devices", nearest.devices}};
  put_unless_empty(object, "driver", nearest.gpu.driver);
  put_unless_empty(object, "iommu", nearest.gpu.iommu);
  if (!nearest.devices.empty()) put(object, "distance", nearest.distance);
  return object;
}

Json collector_json(const CollectorStatus& collector) {
  Json object{{"collector", collector.name}, {"succeeded", collector.succeeded}};
  put(object, "duration_seconds", collector.duration);
  put_unless_empty(object, "device", collector.device);
  put_unless_empty(object, "error", collector.error);
  return object;
}

Json health_json(const Verdict& verdict) {
  Json object{{"fabric_ports", verdict.ports.expected},
              {"active_ports", verdict.ports.active.size() + verdict.ports.active_in_maintenance}};
  JSON_PUT(object, verdict, state, headline, detail);
  return object;
}

Json missing_port_json(const MissingPort& missing) {
  Json object = Json::object();
  put_unless_empty(object, "device", missing.device);
  JSON_PUT(object, missing, port);
  return object;
}

void put_paths_of_port(Json& object, const Report& report, PortId port, bool with_rails) {
  int up = 0;
  for (const PathView& path : report.mesh.paths) {
    if (path.port_id != port) continue;
    up += path.seen.state == PathState::Up ? 1 : 0;
    if (with_rails && path.worked && !path.cross_rail)
      object["reached"].push_back(
          {{"node", path.peer}, {"port", port_name(path.peer_device, path.peer_port)}});
  }
  object["paths_up"] = up;
}

}  // namespace

void to_json(Json& json, const JobName& job) {
  JSON_PUT(json, job, scheduler, id);
  put_unless_empty(json, "name", job.name);
}
void from_json(const Json& json, JobName& job) { JSON_GET(json, job, scheduler, id, name); }

void to_json(Json& json, const QueuePairOwner& owner) {
  JSON_PUT(json, owner, device, port, pid, process, queue_pairs, job);
}
void from_json(const Json& json, QueuePairOwner& owner) {
  JSON_GET(json, owner, device, port, pid, process, queue_pairs, job);
}

void to_json(Json& json, const Finding& finding) {
  JSON_PUT(json, finding, code, severity, scope, port, direction, summary, evidence, advice, since);
  put(json, "title", entry_of(finding.code).title);
  put_unless_empty(json, "device", finding.device);
  put_unless_empty(json, "peer", finding.peer);
  put_unless_empty(json, "culprit", finding.culprit);
  put_unless_empty(json, "switch", finding.switch_name);
}

void from_json(const Json& json, ReportedFinding& reported) {
  JSON_GET(json, reported, code, severity, scope, summary);
  const auto code = code_named(reported.code);
  const auto severity = get_enum(json, "severity", {Severity::Info, Severity::Warning, Severity::Critical});
  const auto scope = get_enum(json, "scope", {Scope::Node, Scope::Peer, Scope::Fabric});
  if (!code || !severity || !scope) return;
  reported.known = Finding{.code = *code, .severity = *severity, .scope = *scope};
  Finding& finding = *reported.known;
  JSON_GET(json, finding, device, port, peer, culprit, summary, evidence, advice, since, jobs);
  get(json, "switch", finding.switch_name);
  finding.direction = get_enum(json, "direction", {Direction::Outbound, Direction::Inbound, Direction::Both});
}

Json report_json(const Report& report, Audience audience) {
  const Verdict verdict = verdict_of(report);
  Json document{{"schema", 1},
                {"version", version()},
                {"node", report.node},
                {"time", format_rfc3339(report.now.wall)},
                {"verdict", verdict_word(verdict.state)},
                {"health", health_json(verdict)},
                {"missing_ports", array_of(report.missing_ports, missing_port_json)}};
  JSON_PUT(document, report, findings, notices, released_until);
  if (audience == Audience::Local || report.job_names_over_http)
    put_jobs(document["findings"], report.findings);
  for (const MaintenanceWindow& window : report.maintenance) {
    put(document["maintenance"].emplace_back(window), "until", report.now.wall + window.remaining);
  }
  document["devices"] = array_of(report.snapshot.devices, device_json);
  document["ports"] = Json::array();
  for (const DeviceSnapshot& device : report.snapshot.devices) {
    for (const PortSnapshot& port : device.ports)
      document["ports"].push_back(port_json(report, device, port));
  }
  document["mesh"] = mesh_json(report.mesh);
  document["peers"] =
      array_of(report.mesh.peers, [&](const auto& peer) { return peer_json(peer, report.now); });
  document["paths"] =
      array_of(report.mesh.paths, [&](const auto& path) { return path_json(path, report.now); });
  document["collectors"] = array_of(report.snapshot.collectors, collector_json);
  if (const GpuDirect& direct = report.snapshot.host.gpudirect; !direct.gpus.empty()) {
    document["gpudirect"]["gpus"] = array_of(nearest_adapters(report), gpu_json);
    JSON_PUT(document["gpudirect"], direct, peer_memory, gpu_dma_buf, virtual_machine, acs_redirects);
  }
  JSON_PUT(document, report.snapshot, signal_gaps);
  if (report.page.fleet || !report.page.node_url.empty()) {
    JSON_PUT(document["page"], report.page, fleet);
    put_unless_empty(document["page"], "node_url", report.page.node_url);
  }
  if (audience == Audience::Local) {
    JSON_PUT(document, report, queue_pair_owners);
    put_unless_empty(document, "sysfs", report.sysfs);
  }
  return document;
}

Json summary_json(const Report& report, bool with_jobs, bool with_rails) {
  Json document{{"version", version()}, {"node", report.node}, {"ports", Json::array()}};
  JSON_PUT(document, report, released_until);
  put_unless_empty(document, "starting", report.starting);
  // The worst come first, and these fit into an answer.
  constexpr std::size_t kMostFindings = 400;
  const std::span findings(report.findings.data(), std::min(report.findings.size(), kMostFindings));
  document["findings"] = array_of(findings, [&report](const Finding& finding) {
    Json object = finding;
    object.erase("evidence");
    for (const PathView& path : report.mesh.paths) {
      if (path.device != finding.device || path.port != finding.port || path.peer != finding.peer) continue;
      if (!path.cross_rail || !object.contains("peer_port")) JSON_PUT(object, path, peer_device, peer_port);
    }
    return object;
  });
  if (with_jobs) put_jobs(document["findings"], findings);
  put(document, "in_maintenance", maintenance_remaining(report.maintenance) > 0s);
  for (const DeviceSnapshot& device : report.snapshot.devices) {
    for (const PortSnapshot& port : device.ports) {
      const PortAssessment* assessment = assessment_of(report, device, port);
      if (assessment == nullptr || assessment->role != PortRole::Fabric) continue;
      Json& object = document["ports"].emplace_back(Json{{"device", device.name}, {"port", port.number}});
      put_link(object, port);
      JSON_PUT(object, device, firmware, board_id);
      JSON_PUT(object, *assessment, in_maintenance);
      const auto meshed = std::ranges::find(report.mesh.ports, assessment->id,
                                            [](const MeshPortView& each) { return each.facts.id; });
      if (meshed == report.mesh.ports.end() || !meshed->left_out.empty()) continue;
      put(object, "gid_index", meshed->facts.gid_index);
      put_unless_empty(object, "switch", meshed->facts.switch_name);
      put_paths_of_port(object, report, assessment->id, with_rails);
    }
  }
  for (const MissingPort& missing : report.missing_ports) {
    if (missing.device.empty()) continue;
    document["ports"].emplace_back(missing_port_json(missing))["in_maintenance"] =
        maintenance_remaining(report.maintenance, missing.device, missing.port) > 0s;
  }
  return document;
}

}  // namespace rdmawatch
