#include "probe/selftest/selftest_report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "exporters/terminal.h"
#include "model/text.h"
#include "model/version.h"

namespace rdmawatch {
namespace {

std::string selftest_line(const std::string& text) {
  constexpr std::size_t kLongestLine = 2000;
  return printable(text, kLongestLine) + "\n";
}

std::string selftest_summary(const SelftestReport& report) {
  return fmt::format("{} confirmed, {} contradicted, {} not tried{}", report.count(TrialOutcome::Confirmed),
                     report.count(TrialOutcome::Contradicted), report.count(TrialOutcome::NotTried),
                     report.loaded ? "" : "; no port could be loaded");
}

std::string selftest_node_text(const SelftestNode& node) {
  const auto known = [](const std::string& text) { return text.empty() ? "unknown" : text; };
  std::string text =
      selftest_line(fmt::format("{}: rdmawatch {}, kernel {}", node.node, node.version, known(node.kernel)));
  for (const SelftestPort& port : node.ports) {
    text += selftest_line(
        fmt::format("  {}: driver {}, model {}, board {}, firmware {}, {}, {}", port.name, known(port.driver),
                    known(port.model), known(port.board), known(port.firmware), port.link_layer,
                    port.bits_per_second == 0 ? "rate unknown" : format_rate(port.bits_per_second)));
    if (!port.address.empty()) text += selftest_line("    " + port.address);
  }
  if (!node.signals_read.empty())
    text += selftest_line(fmt::format("Read: {}", fmt::join(node.signals_read, ", ")));
  return text + Terminal().gaps(node.signal_gaps);
}

std::string_view outcome_mark(TrialOutcome outcome) {
  if (outcome == TrialOutcome::NotTried) return "not tried";
  return outcome == TrialOutcome::Confirmed ? "confirmed" : "CONTRADICTED";
}

}  // namespace

int SelftestReport::count(TrialOutcome outcome) const {
  std::ptrdiff_t checks = 0;
  for (const Assumption& each : assumptions)
    checks += std::ranges::count(each.checks, outcome, &AssumptionCheck::outcome);
  return static_cast<int>(checks);
}

int SelftestReport::exit_code() const {
  if (count(TrialOutcome::Contradicted) > 0) return kSelftestContradicted;
  return loaded ? 0 : kSelftestCouldNotRun;
}

std::string selftest_text(const SelftestReport& report) {
  std::string text = fmt::format("rdmawatch {} selftest at {}, in {}\n", version(),
                                 format_rfc3339(report.started), format_duration(report.took));
  for (const SelftestNode& node : report.nodes) text += "\n" + selftest_node_text(node);
  for (const Assumption& assumption : report.assumptions) {
    text += fmt::format("\n{}: {}\n", assumption.name, assumption.statement);
    for (const AssumptionCheck& check : assumption.checks) {
      text += selftest_line(fmt::format("  {:12}  {}{}{}: {}", outcome_mark(check.outcome), check.node,
                                        check.port.empty() ? "" : " ", check.port, check.detail));
    }
  }
  std::vector<std::string> contradicted;
  for (const Assumption& each : report.assumptions) {
    if (std::ranges::count(each.checks, TrialOutcome::Contradicted, &AssumptionCheck::outcome) > 0)
      contradicted.push_back(each.name);
  }
  if (!contradicted.empty()) {
    text += fmt::format("\nContradicted: {}. The manual's hardware.md says what that means.",
                        fmt::join(contradicted, ", "));
  }
  return text + "\n" + selftest_summary(report) + "\n";
}

std::string selftest_json(const SelftestReport& report) {
  Json json{{"version", version()},
            {"summary", selftest_summary(report)},
            {"exit_code", report.exit_code()},
            {"duration_seconds", to_seconds(report.took)}};
  JSON_PUT(json, report, started, nodes);
  for (const Assumption& assumption : report.assumptions) {
    Json& entry = json["assumptions"].emplace_back();
    JSON_PUT(entry, assumption, name, statement);
    for (const AssumptionCheck& check : assumption.checks) {
      Json& each = entry["checks"].emplace_back();
      JSON_PUT(each, check, node, outcome, detail);
      put_unless_empty(each, "port", check.port);
    }
  }
  return json_text(json, 2) + "\n";
}

}  // namespace rdmawatch
