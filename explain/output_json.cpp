#include <map>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "explain/output.h"
#include "exporters/measure_names.h"
#include "exporters/report_json.h"
#include "model/json.h"

namespace rdmawatch {
namespace {

void add_explained_node(const ExplainedNode& node, Json& document) {
  std::map<std::string, Json> changes;
  for (const MeasureChange& change : node.changes) {
    const std::string measure(kMeasureNames.at(static_cast<std::size_t>(change.measure)).name);
    Json& of_port = changes[port_name(change.device, change.port)];
    of_port["increases"][measure] = change.amount;
    if (node.interval)
      of_port["per_second"][measure] = static_cast<double>(change.amount) / to_seconds(*node.interval);
  }
  Json own = report_json({.snapshot = node.snapshot, .assessments = node.assessments}, Audience::Network);
  for (Json& port : own["ports"]) {
    port.erase("read_at_monotonic_seconds");
    const auto changed = changes.find(port_name(port["device"].get<std::string>(), port["port"].get<int>()));
    if (changed != changes.end()) port.update(changed->second);
  }
  for (const char* list : {"devices", "ports"}) {
    for (Json& item : own[list]) {
      if (!node.name.empty()) item["node"] = node.name;
      document[list].push_back(std::move(item));
    }
  }
  Json& entry = document["nodes"].emplace_back(Json{{"node", node.name}});
  if (node.from_snapshot) put(entry, "time", node.snapshot.taken.wall);
  put(entry, "interval_seconds", node.interval);
}

}  // namespace

std::string explanation_json(const Explanation& explanation, WallTime now, const Json& history) {
  Report report{.node = explanation.nodes.size() == 1 ? explanation.nodes.front().name : "",
                .now = {.wall = now}};
  for (const ExplainedFinding& one : explanation.findings) {
    Finding& finding = report.findings.emplace_back(one.finding);
    for (std::size_t index = 0; index < one.causes.size(); ++index) {
      finding.advice += fmt::format(" ({}) {}", index + 1, one.causes[index]);
    }
  }
  Json document = report_json(report, Audience::Network);
  for (const char* of_a_daemon : {"health", "missing_ports", "mesh", "peers", "collectors", "notices"})
    document.erase(of_a_daemon);
  if (explanation.recognised.empty() || (explanation.shows_errors && document["verdict"] == "ok"))
    document["verdict"] = "unknown";
  for (std::size_t index = 0; index < explanation.findings.size(); ++index) {
    const ExplainedFinding& one = explanation.findings[index];
    if (!one.node.empty()) document["findings"][index]["node"] = one.node;
    if (!one.causes.empty()) document["findings"][index]["causes"] = one.causes;
  }

  for (const char* list : {"recognised", "nodes", "differences", "notes", "messages"})
    document[list] = Json::array();
  for (const auto& [kind, unit, count] : explanation.recognised) {
    document["recognised"].push_back({{"kind", kind}, {"unit", unit}, {"count", count}});
  }
  for (const ExplainedNode& node : explanation.nodes) add_explained_node(node, document);
  for (const auto& [setting, value, nodes] : explanation.differences) {
    document["differences"].push_back({{"setting", setting}, {"value", value}, {"nodes", nodes}});
  }
  for (const auto& [summary, evidence, advice] : explanation.notes) {
    document["notes"].push_back({{"summary", summary}, {"evidence", evidence}, {"advice", advice}});
  }
  for (const auto& [name, count] : explanation.matched)
    document["messages"].push_back({{"name", name}, {"count", count}});
  if (const auto& first = explanation.first_failure) {
    Json& entry = document["first_failure"] = {
        {"node", first->node}, {"device", first->device}, {"line", first->line}, {"sure", first->sure}};
    put(entry, "rank", first->rank);
  }
  if (const auto& common = explanation.in_common)
    document["in_common"] = {
        {"node", common->node}, {"device", common->device}, {"summary", common->summary}};
  if (!history.is_null()) document["history"] = history;
  return json_text(document, 2) + "\n";
}

}  // namespace rdmawatch
