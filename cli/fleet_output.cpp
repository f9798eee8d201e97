#include "cli/fleet_output.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "mesh/members/node_names.h"
#include "model/text.h"

namespace rdmawatch {
namespace {

std::string causes_text(const FleetReport& report, const Terminal& terminal) {
  std::vector<Row> rows;
  for (const FleetCause& cause : report.view.causes) {
    const SummaryFinding& finding = cause.finding;
    rows.push_back({{std::string(name_of(finding.severity)), tone_of(finding.severity)},
                    {culprit_words(cause), Tone::Strong},
                    {finding.code},
                    {count_of(cause.affected.size(), "node")},
                    {format_duration(std::max<Duration>(report.time - finding.since, 1s))}});
  }
  const FleetCause& worst = report.view.causes.front();
  return terminal.table({"SEVERITY", "CULPRIT", "CAUSE", "AFFECTS", "FOR"}, rows) + '\n' +
         terminal.wrapped(rows.size() > 1 ? "The first: " : "", worst.finding.summary) +
         terminal.wrapped("Next, on " + worst.told_by + ": ", worst.finding.advice);
}

std::string odd_ones_text(const std::vector<OddOnes>& all, const Terminal& terminal) {
  std::vector<Row> rows;
  rows.reserve(all.size());
  for (const OddOnes& odd : all) {
    rows.push_back(
        {{some_hosts(odd.nodes) + " " + list_in_words(in_natural_order(odd.ports), 2), Tone::Strong},
         {odd.trait},
         {odd.value},
         {fmt::format("{} on {}", odd.usual, count_of(odd.usual_nodes, "node"))}});
  }
  return terminal.table({"ODD ONES OUT", "IN", "HAVE", "USUAL"}, rows);
}

// The reasons of silent nodes each hold an address, so the first stands for them all.
std::string unjudged_text(const FleetReport& report, const Terminal& terminal) {
  std::map<std::string, std::vector<std::size_t>> groups;
  for (std::size_t index = 0; index < report.nodes.size(); ++index) {
    const auto& [health, reason] = report.view.standings[index];
    if (health != NodeHealth::Unknown && health != NodeHealth::Maintenance) continue;
    const bool silent = report.outcomes[index] == AnswerOutcome::Silent;
    groups[fmt::format("{}{}", name_of(health), silent ? "" : reason)].push_back(index);
  }
  std::vector<Row> rows;
  for (const auto& [key, indexes] : groups) {
    std::vector<std::string> names;
    for (const std::size_t index : indexes) names.push_back(report.nodes[index].node);
    const auto& [health, reason] = report.view.standings[indexes.front()];
    const bool all_alike = report.view.standings[indexes.back()].reason == reason;
    rows.push_back({{some_hosts(names), Tone::Strong},
                    {std::string(name_of(health)), Tone::Note},
                    {all_alike ? reason : fmt::format("no answer; {}: {}", names.front(), reason)}});
  }
  return rows.empty() ? "" : '\n' + terminal.table({"NOT JUDGED", "STATE", "WHY"}, rows);
}

}  // namespace

std::string fleet_text(const FleetReport& report, const Terminal& terminal) {
  constexpr std::array kTones{Tone::Good, Tone::Warning, Tone::Bad, Tone::Note};
  const CheckLevel level = report.level();
  std::string text =
      fmt::format("{}: {}\n", terminal.paint(kTones.at(static_cast<std::size_t>(level)), name_of(level)),
                  report.summary());
  if (!report.view.causes.empty()) text += '\n' + causes_text(report, terminal);
  if (!report.view.odd_ones.empty()) text += '\n' + odd_ones_text(report.view.odd_ones, terminal);
  return text + unjudged_text(report, terminal);
}

}  // namespace rdmawatch
