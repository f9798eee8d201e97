#include "probe/reach/questions.h"

#include <algorithm>
#include <array>
#include <utility>

#include "exporters/report_json.h"
#include "mesh/protocol/limits.h"
#include "mesh/questions/inquiry.h"

namespace rdmawatch {
namespace {

// No write can show these: the port is not in the test, or is in it with another address than in a job.
constexpr std::array kCodesOfUnusablePorts{
    Code::PortDown,     Code::NoSubnetManager,  Code::DeviceMissing,
    Code::NoRdmaDevice, Code::VerbsUnavailable, Code::NoUsableGid,
    Code::NoPartition,  Code::QueuePairFailed,  Code::JobAddressMissing};

}  // namespace

ReachPorts reach_ports_of(const MeshView& mesh, std::span<const PortAssessment> assessments,
                          std::span<const Finding> findings) {
  ReachPorts answer;
  for (const MeshPortView& port : mesh.ports) {
    if (!port.left_out.empty()) continue;
    const auto assessment = std::ranges::find(assessments, port.facts.id, &PortAssessment::id);
    if (assessment != assessments.end() && assessment->unconnected) {
      answer.unconnected.push_back(port_name(port.facts.device, port.facts.port));
    } else {
      answer.ports.push_back(port.facts);
    }
  }
  for (const Finding& finding : findings) {
    if (finding.severity == Severity::Info || std::ranges::count(kCodesOfUnusablePorts, finding.code) == 0)
      continue;
    answer.findings.push_back(finding);
  }
  return answer;
}

std::string_view name_of(ReachOutcome outcome) {
  switch (outcome) {
    case ReachOutcome::Passed: return "passed";
    case ReachOutcome::Partial: return "partial";
    case ReachOutcome::ClassDropped: return "class_dropped";
    case ReachOutcome::FullSizeLost: return "full_size_lost";
    case ReachOutcome::Unresolved: return "unresolved";
    case ReachOutcome::Lost: return "lost";
    case ReachOutcome::Untested: break;
  }
  return "untested";
}

void to_json(Json& json, const ReachPorts& answer) {
  JSON_PUT(json, answer, unconnected, findings);
  put_facts(json, answer.ports);
}

void from_json(const Json& json, ReachPorts& answer) {
  JSON_REQUIRE(json, answer, unconnected);
  answer.ports = get_facts(json);
  for (ReportedFinding& reported : get_or(json, "findings", std::vector<ReportedFinding>())) {
    if (reported.known) answer.findings.push_back(std::move(*reported.known));
  }
}

void to_json(Json& json, const JobValue& value) { JSON_PUT(json, value, value, source, is_default); }

void from_json(const Json& json, JobValue& value) { JSON_REQUIRE(json, value, value, source, is_default); }

void to_json(Json& json, const PathResult& path) {
  const PathOutcome& outcome = path.outcome;
  JSON_PUT(json, path, port, peer_port);
  put(json, "outcome", outcome.kind);
  put_unless_empty(json, "reason", outcome.reason);
  if (outcome.arrived || outcome.repeated || outcome.moved) JSON_PUT(json, outcome, arrived, repeated, moved);
  if (!outcome.dropped_classes.empty()) JSON_PUT(json, outcome, dropped_classes, passing_class);
}

void from_json(const Json& json, PathResult& path) {
  using enum ReachOutcome;
  JSON_REQUIRE(json, path, port, peer_port);
  JSON_GET(json, path.outcome, reason, arrived, repeated, moved, dropped_classes, passing_class);
  path.outcome.kind =
      get_enum(json, "outcome", {Passed, Partial, ClassDropped, FullSizeLost, Unresolved, Lost})
          .value_or(Untested);
}

// Peers with the same results share an entry, which in a healthy fleet is all of them.
void to_json(Json& json, const ReachAnswer& answer) {
  Json& groups = json["results"] = Json::array();
  std::vector<const PeerResult*> firsts;
  for (const PeerResult& result : answer.peers) {
    const auto alike = std::ranges::find_if(firsts, [&result](const PeerResult* first) {
      return first->reason == result.reason && first->paths == result.paths;
    });
    const auto group = static_cast<std::size_t>(alike - firsts.begin());
    if (alike == firsts.end()) {
      firsts.push_back(&result);
      JSON_PUT(groups[group], result, reason, paths);
    }
    groups[group]["peers"].push_back(result.peer);
  }
}

void from_json(const Json& json, ReachAnswer& answer) {
  std::vector<Json> groups;
  require(json, "results", groups);
  for (const Json& group : groups) {
    PeerResult result;
    JSON_REQUIRE(group, result, reason, paths);
    for (std::string& peer : get_or(group, "peers", std::vector<std::string>())) {
      // Each gets a copy of its group's paths, so a small answer could fill the memory.
      if (answer.peers.size() == kMostReachPeers) throw JsonError{"has too many peers", ".results"};
      answer.peers.emplace_back(result).peer = std::move(peer);
    }
  }
}

}  // namespace rdmawatch
