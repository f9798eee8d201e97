#include "probe/output.h"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "exporters/report_json.h"
#include "exporters/verdict.h"
#include "model/json.h"

namespace rdmawatch {
namespace {

Cell step_mark(StepResult result) {
  switch (result) {
    case StepResult::Passed: return {"ok     ", Tone::Good};
    case StepResult::Note: return {"note   ", Tone::Note};
    case StepResult::Failed: return {"FAILED ", Tone::Bad};
    case StepResult::Skipped: break;
  }
  return {"skipped", Tone::Faint};
}

std::string step_port(const Step& step) {
  return step.device.empty() ? "" : port_name(step.device, step.port);
}

// These lines are pasted into a shell, and a peer chose the names in them.
std::string shell_assignment(const std::string& name, const std::string& value) {
  const bool plain = std::all_of(value.begin(), value.end(), [](unsigned char each) {
    return std::isalnum(each) != 0 || std::string_view("_.,:-").find(each) != std::string_view::npos;
  });
  if (plain) return name + "=" + value;
  std::string quoted;
  for (const char each : value) quoted += each == '\'' ? std::string("'\\''") : std::string(1, each);
  return fmt::format("{}='{}'", name, quoted);
}

std::string job_setting_lines(const Terminal& terminal, const std::string& peer,
                              const ProbeOutcome& outcome) {
  if (outcome.job_settings.empty()) return {};
  std::string text = "\n" + terminal.paragraph("To make a job use what worked:");
  for (const JobSetting& setting : outcome.job_settings) {
    std::string line = "  " + shell_assignment(setting.name, setting.value);
    if (!setting.peer_value.empty() && setting.peer_value != setting.value) {
      line += fmt::format("  # on {}: {}", peer, shell_assignment(setting.name, setting.peer_value));
    }
    text += terminal.paint(Tone::Plain, line) + "\n";
  }
  return text;
}

Cell verdict_line(const std::string& peer, const ProbeOutcome& outcome) {
  if (const Step* const step = outcome.first_failure()) {
    return {fmt::format("First failing step: {}{}: {}", title_of(step->kind),
                        step->device.empty() ? "" : " on " + step_port(*step), step->detail),
            Tone::Bad};
  }
  if (outcome.verdict() == ProbeVerdict::Works) return {fmt::format("RDMA to {} works.", peer), Tone::Good};
  return {fmt::format("No step failed, but RDMA to {} could not be tested in full.", peer), Tone::Warning};
}

}  // namespace

void to_json(Json& json, const Step& step) {
  put(json, "step", step.kind);
  JSON_PUT(json, step, result, detail);
  if (!step.device.empty()) JSON_PUT(json, step, device, port);
}

std::string step_line(const Terminal& terminal, const Step& step, std::size_t port_width) {
  const Cell mark = step_mark(step.result);
  const std::string rest =
      fmt::format("{:<15}  {:<{}}  {}", title_of(step.kind), step_port(step), port_width, step.detail);
  return fmt::format("{}  {}\n", terminal.paint(mark.tone, mark.text), terminal.paint(Tone::Plain, rest));
}

std::string probe_conclusion(const Terminal& terminal, const ProbeRequest& request,
                             const ProbeOutcome& outcome) {
  std::string text = outcome.findings.empty() ? "" : "\n" + terminal.findings(outcome.findings);
  text += job_setting_lines(terminal, request.peer.name, outcome);
  const Cell verdict = verdict_line(request.peer.name, outcome);
  return text + "\n" + terminal.paint(verdict.tone, verdict.text) + "\n";
}

std::string probe_json(const ProbeRequest& request, const ProbeOutcome& outcome, Duration took) {
  Report report = request.local;
  report.findings = outcome.findings;
  report.mesh.paths = outcome.paths;
  Json document = report_json(report, Audience::Local);
  // A probe judges one pair, and not the node.
  document.erase("health");
  document["verdict"] =
      verdict_word(verdict_of({.maintenance = report.maintenance, .findings = report.findings}).state);
  Json& probe = document["probe"] = {{"peer", request.peer.name},
                                     {"result", name_of(outcome.verdict())},
                                     {"duration_seconds", to_seconds(took)},
                                     {"first_failure", nullptr},
                                     {"steps", outcome.steps},
                                     {"environment", Json::object()},
                                     {"peer_environment", Json::object()}};
  if (const Step* const step = outcome.first_failure()) probe["first_failure"] = *step;
  for (const JobSetting& setting : outcome.job_settings) {
    probe["environment"][setting.name] = setting.value;
    if (!setting.peer_value.empty()) probe["peer_environment"][setting.name] = setting.peer_value;
  }
  return json_text(document, 2) + "\n";
}

}  // namespace rdmawatch
