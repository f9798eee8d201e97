#include <algorithm>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "cli/azure_health.h"
#include "cli/check_verdict.h"
#include "cli/command.h"
#include "cli/local_reading.h"
#include "cli/orders.h"
#include "exporters/node_condition.h"
#include "exporters/report_json.h"
#include "exporters/terminal.h"
#include "model/json.h"
#include "model/text.h"
#include "net/workers.h"

namespace rdmawatch {
namespace {

constexpr const char* kCheckExamples = R"(It reads the node itself, and adds what a running daemon knows.
Exit code: 0 OK, 1 warning, 2 critical, 3 unknown. Only this node's own fault gives 2, unless
--require-connectivity is given. A fault of the fabric gives 1, and a peer's gives 0.

Examples:
  rdmawatch check
  rdmawatch check --fail-on critical                          For a health check that drains the node
  rdmawatch check --require-connectivity --fail-on critical   For a job prolog
  rdmawatch check --format azure-health > report.json         Empty unless the host needs repair
  rdmawatch check --format npd                                For node-problem-detector, with its exit codes)";

constexpr Duration kCheckDaemonPatience = 2s;

struct CheckFlags {
  std::string format = "text";
  bool require_connectivity = false;
  std::string fail_on = "warning";
  std::string npd_hold;
  AzureFlags azure;
};

struct CheckOutcome {
  Report report;
  std::optional<DaemonStatus> daemon;
  CheckVerdict verdict;
  int exit_code = 0;  // that of a monitoring plugin
};

bool reads_the_same_tree(const DaemonStatus& daemon, const CommonFlags& flags) {
  // A daemon in a container may know the host's tree by another path.
  if (flags.sysfs == CommonFlags{}.sysfs) return true;
  std::error_code error;
  return daemon.sysfs == std::filesystem::canonical(flags.sysfs, error).string();
}

CheckOutcome run_check(const CheckFlags& own, const CommonFlags& flags) {
  // Side by side, so that a hung adapter and a hung daemon together still take under three seconds.
  PrivateLoop loop;
  Workers workers{loop.get()};
  std::optional<Result<DaemonStatus>> answer;
  in_background(
      workers, "daemon",
      [socket = flags.socket] { return fetch_daemon_status(socket, kCheckDaemonPatience); },
      [&answer](Result<DaemonStatus> status) { answer = std::move(status); });
  auto reading = read_locally(flags);
  if (!reading) {
    return {.report = {.node = host_name(), .now = {.wall = std::chrono::system_clock::now()}},
            .verdict = {CheckLevel::Unknown, reading.error().message}};
  }
  const Policy policy = reading->settings.policy;
  const bool peers_set = reading->settings.mesh.enabled();
  CheckOutcome outcome{.report = judge_locally(std::move(*reading))};
  loop.run_until([&answer] { return answer.has_value(); }, Instant::max());
  if (Result<DaemonStatus>& daemon = *answer; !daemon) {
    if (!means_no_daemon(daemon.error())) outcome.report.notices.push_back(daemon.error().message);
  } else if (reads_the_same_tree(*daemon, flags)) {
    merge_daemon_view(outcome.report, *daemon, policy);
    outcome.daemon = std::move(*daemon);
  }
  outcome.verdict = check_verdict(outcome.report, outcome.daemon ? &*outcome.daemon : nullptr,
                                  own.require_connectivity, peers_set);
  return outcome;
}

int print_check_json(const CheckOutcome& outcome, const CheckFlags& /*own*/) {
  Json document = report_json(outcome.report, Audience::Local);
  if (outcome.daemon) {
    const Json theirs = Json::parse(outcome.daemon->text);
    for (Json& port : document["ports"]) port.erase("mesh");  // its counts were not taken over
    for (const char* key : {"node", "mesh", "peers", "paths", "queue_pair_owners"}) {
      if (theirs.contains(key)) document[key] = theirs[key];
    }
  }
  document["verdict"] = ascii_lowercase(name_of(outcome.verdict.level));
  document["summary"] = outcome.verdict.summary;
  document["exit_code"] = outcome.exit_code;
  document["daemon"] = outcome.daemon.has_value();
  print_out(json_text(document) + '\n');
  return outcome.exit_code;
}

int print_check_text(const CheckOutcome& outcome, const CheckFlags& /*own*/) {
  const Terminal terminal = Terminal::for_stdout();
  const CheckLevel level = outcome.verdict.level;
  Tone tone = level == CheckLevel::Critical ? Tone::Bad : Tone::Warning;
  if (level == CheckLevel::Ok) tone = Tone::Good;
  std::string summary = outcome.verdict.summary;
  std::replace(summary.begin(), summary.end(), '|', '/');  // Nagios would take the rest for performance data

  std::string text =
      fmt::format("{} {}\n", terminal.paint(tone, fmt::format("RDMAWATCH {}:", name_of(level))),
                  terminal.paint(Tone::Plain, summary));
  if (!outcome.report.findings.empty()) text += '\n' + terminal.findings(outcome.report.findings);
  const std::string gaps = terminal.gaps(outcome.report.snapshot.signal_gaps);
  if (!outcome.report.notices.empty() || !gaps.empty()) text += '\n';
  for (const std::string& notice : outcome.report.notices) text += terminal.paragraph("Notice: " + notice);
  print_out(text + gaps);
  return outcome.exit_code;
}

// Standard output holds a report or nothing, so that whatever is there can be sent.
int print_azure_health(const CheckOutcome& outcome, const CheckFlags& own) {
  const auto fault = azure_host_fault(outcome.report);
  const auto machine = identify_azure_vm(own.azure, outcome.report);
  print_error(fmt::format("{}: {}", name_of(outcome.verdict.level), outcome.verdict.summary));
  if (!fault) {
    print_error("no report: " + fault.error().message);
    if (!machine) print_error("none could be made either: " + machine.error().message);
    return outcome.exit_code;
  }
  if (!machine) return fail_with(machine.error().within("no report"), static_cast<int>(CheckLevel::Unknown));
  if (!outcome.daemon || !outcome.daemon->meshed) {
    print_error(
        "no peers were heard, so a fault of the switch would look the same: check before you send this");
  }
  print_out(azure_health_json(*fault, *machine));
  return outcome.exit_code;
}

// The detector reads 80 bytes of it.
int print_for_problem_detector(const CheckOutcome& outcome, const CheckFlags& own) {
  enum : std::uint8_t { kWell, kSick, kUnknown };
  const auto say = [](int code, const std::string& text) {
    print_out(printable(text, 79) + '\n');
    return code;
  };
  const auto hold = own.npd_hold.empty() ? Duration::zero() : time_of_flag("--npd.hold", own.npd_hold);
  if (!hold) return say(kUnknown, hold.error().message);
  if (*hold > 0s && !outcome.daemon) return say(kUnknown, "no daemon answers for this node");
  const bool unheard = outcome.daemon && outcome.daemon->meshed && !outcome.daemon->hears_a_peer();
  const Finding* young = nullptr;
  for (const Finding& finding : outcome.report.findings) {
    if (!takes_node_out(finding, unheard)) continue;
    if (*hold == 0s || outcome.report.now.wall - finding.since >= *hold)
      return say(kSick, headline(finding) + ": " + finding.summary);
    young = &finding;
  }
  if (young != nullptr) return say(kUnknown, headline(*young) + " has yet to last " + format_duration(*hold));
  if (outcome.verdict.level == CheckLevel::Unknown || may_hide_a_fault(outcome.report))
    return say(kUnknown, outcome.verdict.summary);
  const bool lacks_verbs = outcome.verdict.level == CheckLevel::Critical;
  return say(kWell, lacks_verbs ? "no fault of the node; verbs were not tried" : outcome.verdict.summary);
}

// Each prints the outcome, and gives the exit code that its reader expects.
const std::map<std::string, int (*)(const CheckOutcome&, const CheckFlags&)> kCheckFormats{
    {"text", print_check_text},
    {"json", print_check_json},
    {"azure-health", print_azure_health},
    {"npd", print_for_problem_detector}};

int check_node(const CheckFlags& own, const CommonFlags& flags) {
  CheckOutcome outcome = run_check(own, flags);
  const bool excused = outcome.verdict.level == CheckLevel::Warning && own.fail_on == "critical";
  outcome.exit_code = excused ? 0 : static_cast<int>(outcome.verdict.level);
  return kCheckFormats.at(own.format)(outcome, own);
}

}  // namespace

Command add_check_command(CLI::App& program) {
  const auto own = std::make_shared<CheckFlags>();
  CLI::App* parser = program.add_subcommand("check", "Give a verdict on this node, with or without a daemon")
                         ->footer(kCheckExamples);
  // The shells' completions read the choices from the help.
  const CLI::IsMember formats(&kCheckFormats);
  CLI::Option* format = parser->add_option("--format", own->format, "What to print (default: text)")
                            ->type_name(formats.get_description())
                            ->check(formats.description(""));
  parser
      ->add_flag_callback(
          "--json", [own] { own->format = "json"; }, "Print the verdict, ports and findings as JSON")
      ->excludes(format);
  parser->add_flag("--require-connectivity", own->require_connectivity,
                   "Exit 2 when a fabric port reaches no peer, and 3 when peers are set and it is untested");
  parser->add_option("--fail-on", own->fail_on, "warning (the default), or critical: a warning exits 0")
      ->type_name("{warning,critical}")
      ->take_last()
      ->check(CLI::IsMember({"warning", "critical"}).description(""));
  parser
      ->add_option("--npd.hold", own->npd_hold,
                   "A fault is sick only once a daemon has seen it for this long")
      ->type_name("TIME");
  parser
      ->add_option("--azure.resource-id", own->azure.resource_id,
                   "This VM's resource id (default: cloud-init's)")
      ->type_name("ID");
  parser->add_option("--azure.vm-id", own->azure.vm_id, "This VM's unique id (default: cloud-init's)")
      ->type_name("ID");
  parser
      ->add_option("--path.rootfs", own->azure.rootfs,
                   "Root of cloud-init's and Hyper-V's files (default: /)")
      ->type_name("DIR");
  return {.parser = parser,
          .run = [own](const CommonFlags& flags) { return check_node(*own, flags); },
          .usage_exit_code = static_cast<int>(CheckLevel::Unknown)};
}

}  // namespace rdmawatch
