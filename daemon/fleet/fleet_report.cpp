#include "daemon/fleet/fleet_report.h"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "diagnosis/fleet/rails.h"
#include "mesh/members/node_names.h"
#include "model/text.h"
#include "model/version.h"

namespace rdmawatch {
namespace {

NodeSummary summary_in(const NodeAnswer& answer) {
  if (answer.outcome != AnswerOutcome::Answered) {
    return {.node = answer.node,
            .unanswered = answer.detail,
            .reached = answer.outcome != AnswerOutcome::Silent,
            .ports = summary_ports(answer.facts)};
  }
  auto summary = read_json<NodeSummary>(answer.json, "its answer");
  if (!summary) return {.node = answer.node, .unanswered = summary.error().message, .reached = true};
  summary->node = answer.node;
  return std::move(*summary);
}

Json cause_json(const FleetCause& cause) {
  Json object{{"culprit", culprit_words(cause)},
              {"culprits", in_natural_order(cause.culprits)},
              {"ports", in_natural_order(cause.places)},
              {"impaired", in_natural_order(cause.impaired)},
              {"affected", in_natural_order(cause.affected)},
              {"codes", cause.codes}};
  JSON_PUT(object, cause.finding, code, severity, summary, advice, since);
  JSON_PUT(object, cause, told_by);
  put(object, "scope", cause.culprits.empty() ? Scope::Fabric : Scope::Node);
  put_unless_empty(object, "switch", cause.finding.switch_name);
  return object;
}

}  // namespace

std::string culprit_words(const FleetCause& cause) {
  if (!cause.culprits.empty()) {
    const std::string places =
        cause.places.empty() ? "" : " " + list_in_words(in_natural_order(cause.places), 2);
    return some_hosts(cause.culprits) + places;
  }
  if (cause.impaired.empty()) return "the management network";
  if (!cause.finding.switch_name.empty()) return "switch " + cause.finding.switch_name;
  return "the fabric, at " + some_hosts(cause.impaired);
}

FleetReport::FleetReport(const std::vector<NodeAnswer>& answers) {
  for (const NodeAnswer& answer : answers) {
    nodes.push_back(summary_in(answer));
    outcomes.push_back(answer.outcome);
  }
  view = view_fleet(nodes);
}

CheckLevel FleetReport::level() const {
  if (!view.causes.empty()) {
    return view.causes.front().finding.severity == Severity::Critical ? CheckLevel::Critical
                                                                      : CheckLevel::Warning;
  }
  const bool unknown = std::ranges::count(view.standings, NodeHealth::Unknown, &NodeStanding::health) > 0;
  return unknown ? CheckLevel::Unknown : CheckLevel::Ok;
}

std::string FleetReport::healthy_hosts() const {
  std::vector<std::string> names;
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    if (view.standings[index].health != NodeHealth::Healthy) continue;
    const NodeSummary& node = nodes[index];
    const bool plain = node.node.find_first_of(".:") == std::string::npos;
    const std::string own = node.node_name.substr(0, node.node_name.find('.'));
    names.push_back(plain || !parse_member(own, 0) ? node.node : own);
  }
  return compress_host_list(names);
}

std::string FleetReport::summary() const {
  std::map<NodeHealth, std::size_t> counts{{NodeHealth::Healthy, 0}};
  for (const NodeStanding& standing : view.standings) ++counts[standing.health];
  std::string text =
      fmt::format("{}; of {}", view.causes.empty() ? "no fault found" : count_of(view.causes.size(), "cause"),
                  count_of(nodes.size(), "node"));
  for (const auto& [health, count] : counts) {
    text += fmt::format(", {} {}{}", count, health == NodeHealth::Maintenance ? "in " : "", name_of(health));
  }
  return text;
}

Json FleetReport::json() const {
  Json document{{"schema", 1},
                {"version", version()},
                {"verdict", ascii_lowercase(name_of(level()))},
                {"summary", summary()},
                {"causes", Json::array()},
                {"odd_ones", Json::array()},
                {"healthy", healthy_hosts()}};
  put(document, "time", time);
  for (const FleetCause& cause : view.causes) document["causes"].push_back(cause_json(cause));
  for (const OddOnes& odd : view.odd_ones) {
    JSON_PUT(document["odd_ones"].emplace_back(), odd, trait, board_id, value, nodes, ports, usual,
             usual_nodes);
  }
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    Json& node = document["nodes"].emplace_back(Json{{"node", nodes[index].node}});
    put(node, "state", view.standings[index].health);
    put(node, "answer", outcomes[index]);
    put_unless_empty(node, "reason", view.standings[index].reason);
    put_unless_empty(node, "version", nodes[index].version);
  }
  return document;
}

Json FleetReport::json_with_rails() const {
  Json document = json();
  for (Json& node : document["nodes"]) node["ports"] = Json::array();
  Json& labels = document["rails"] = Json::array();
  for (const FleetRail& rail : find_rails(nodes)) {
    for (const auto& [node, index] : rail.ports) {
      const SummaryPort& port = nodes[node].ports[index];
      const NodeStanding standing = standing_of_port(nodes[node], port, view.causes);
      Json object{{"port", port.name}, {"rail", labels.size()}, {"state", name_of(standing.health)}};
      put_unless_empty(object, "reason", standing.reason);
      put_unless_empty(object, "switch", port.switch_name);
      document["nodes"][node]["ports"].push_back(std::move(object));
    }
    labels.push_back(rail.label);
  }
  return document;
}

}  // namespace rdmawatch
