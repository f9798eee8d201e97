#include <cerrno>
#include <cstdio>
#include <memory>
#include <string>
#include <vector>

#include <CLI/CLI.hpp>

#include "cli/command.h"
#include "cli/fleet_client.h"
#include "cli/fleet_output.h"
#include "cli/redraw.h"

namespace rdmawatch {
namespace {

constexpr const char* kFleetExamples =
    R"(Exit code: 0 no fault, 1 a warning, 2 a critical cause, 3 no fault found but a node is unknown.
With --healthy: 0 if any node is healthy, and otherwise 1.

Examples:
  rdmawatch fleet
  rdmawatch fleet 'gpu[001-064]' --watch
  hosts=$(rdmawatch fleet --healthy) && srun -w $hosts ...)";

constexpr int kFleetUnknown = static_cast<int>(CheckLevel::Unknown);

struct FleetFlags {
  std::vector<std::string> hosts;
  bool json = false;
  bool healthy = false;
  bool watch = false;
  double interval_seconds = 10;
};

Result<FleetReport> ask_fleet(FleetClient& client, const FleetFlags& flags) {
  const auto nodes = client.select(flags.hosts);
  if (!nodes) return nodes.error();
  const auto answers = client.ask(questions_for(*nodes, "status", Json::object(), kFleetPatience), "Asking");
  if (!answers) return answers.error();
  return FleetReport(*answers);
}

// Goes on while the daemon restarts, and ends by a signal or when its reader does.
int watch_fleet(FleetClient& client, const FleetFlags& flags) {
  if (const auto nodes = client.select(flags.hosts); !nodes) return fail_with(nodes.error(), kFleetUnknown);
  while (std::ferror(stdout) == 0) {
    const Status listed = client.read_members();
    const auto report = listed ? ask_fleet(client, flags) : listed.error();
    if (!report && report.error().code == EINTR) break;
    if (!flags.json) {
      const Terminal terminal = Terminal::for_stdout();
      redraw(report ? fleet_text(*report, terminal) : terminal.paragraph(report.error().message));
    } else if (report) {
      print_out(json_text(report->json()) + '\n');
    } else {
      print_error(report.error().message);
    }
    if (!client.pause(from_seconds(flags.interval_seconds))) break;
  }
  return kExitInterrupted;
}

int show_fleet(const FleetFlags& flags, const CommonFlags& common) {
  const auto client = FleetClient::open(common, Access::ThroughDaemon);
  if (!client) return fail_with(client.error(), kFleetUnknown);
  if (flags.watch) return watch_fleet(**client, flags);
  const auto report = ask_fleet(**client, flags);
  if (!report) return fail_unless_interrupted(report.error(), kFleetUnknown);
  if (flags.healthy) {
    const std::string hosts = report->healthy_hosts();
    if (hosts.empty()) return fail_with({"no node is known to be healthy: " + report->summary()});
    if (report->level() != CheckLevel::Ok) print_error(report->summary());
    print_out(hosts + '\n');
    return 0;
  }
  print_out(flags.json ? json_text(report->json()) + '\n' : fleet_text(*report, Terminal::for_stdout()));
  return static_cast<int>(report->level());
}

}  // namespace

Command add_fleet_command(CLI::App& program) {
  const auto flags = std::make_shared<FleetFlags>();
  CLI::App* parser = program.add_subcommand("fleet", "List what is wrong anywhere, one line for each cause")
                         ->footer(kFleetExamples);
  parser->add_option("HOSTS", flags->hosts, "Slurm host lists (default: every member)")->type_name("");
  CLI::Option* json = parser->add_flag("--json", flags->json, "Print JSON; with --watch, one line each time");
  CLI::Option* watch = parser->add_flag("-w,--watch", flags->watch, "Redraw until interrupted");
  parser->add_option("--interval", flags->interval_seconds, "Time between redraws (default: 10)")
      ->type_name("SECONDS")
      ->check(CLI::Range(1.0, 3600.0).description(""))
      ->needs(watch);
  parser->add_flag("--healthy", flags->healthy, "Print only a host list of the healthy nodes")
      ->excludes(json, watch);
  return {.parser = parser,
          .run = [flags](const CommonFlags& common) { return show_fleet(*flags, common); },
          .usage_exit_code = kFleetUnknown};
}

}  // namespace rdmawatch
