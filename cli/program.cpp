#include "cli/program.h"

#include <algorithm>
#include <cstdio>
#include <exception>
#include <span>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "cli/command.h"
#include "cli/logging.h"
#include "config/settings.h"
#include "model/text.h"
#include "model/version.h"

namespace rdmawatch {
namespace {

constexpr int kUsageExitCode = 2;

constexpr const char* kProgramExamples = R"(Examples:
  rdmawatch run                  Start the daemon; it needs no settings file
  rdmawatch status --watch       Follow this node's ports, peers and findings
  rdmawatch check                Give a verdict on this node, as an exit code
  rdmawatch fleet                List what is wrong anywhere, one line for each cause
  rdmawatch probe gpu002         Find the first step that fails on the way to gpu002
  rdmawatch test                 Test every pair of nodes on every rail
  rdmawatch explain job.log      Diagnose a log, or the output of other tools

`rdmawatch COMMAND --help` describes one command.)";

// In the order of the help.
std::vector<Command> add_commands(CLI::App& program) {
  std::vector<Command> commands;
  commands.push_back(add_run_command(program));

  commands.push_back(add_status_command(program));
  commands.push_back(add_check_command(program));
  commands.push_back(add_fleet_command(program));

  commands.push_back(add_probe_command(program));
  commands.push_back(add_test_command(program));
  commands.push_back(add_selftest_command(program));

  commands.push_back(add_explain_command(program));
  commands.push_back(add_history_command(program));

  commands.push_back(add_snapshot_command(program));
  commands.push_back(add_retire_command(program));
  commands.push_back(add_maintenance_command(program));
  commands.push_back(add_release_command(program));
  commands.push_back(add_resume_command(program));
  commands.push_back(add_inspect_command(program));

  commands.push_back(add_check_config_command(program));
  commands.push_back(add_keygen_command(program));
  commands.push_back(add_open_kernel_log_command(program));
  return commands;
}

void add_common_flags(CLI::App& parser, CommonFlags& flags) {
  const auto add = [&](const char* name, const char* value_name, std::string& value,
                       const std::string& help) {
    return parser.add_option(name, value, help)->type_name(value_name)->take_last()->group("Common options");
  };
  const auto with_default = [](const char* help, const std::string& value) {
    return fmt::format("{} (default: {})", help, value);
  };
  add("--config.file", "FILE", flags.config_file, with_default("Settings", kDefaultSettingsFile));
  add("--path.sysfs", "DIR", flags.sysfs, with_default("Root of sysfs", flags.sysfs));
  add("--path.procfs", "DIR", flags.procfs, with_default("Root of procfs", flags.procfs));
  add("--path.socket", "FILE", flags.socket, with_default("The daemon's Unix socket", flags.socket));
  add("--log.level", "LEVEL", flags.log_level, with_default("debug, info, warn or error", flags.log_level))
      ->check(CLI::IsMember({"debug", "info", "warn", "error"}).description(""));
}

// Parsing may have failed before it reached the command's name, so the words are searched.
const Command* command_named_in(std::span<const char* const> words, const std::vector<Command>& commands) {
  for (const char* word : words) {
    for (const Command& command : commands) {
      if (command.parser->get_name() == word) return &command;
    }
  }
  return nullptr;
}

int refuse_usage(const CLI::App& program, const CLI::ParseError& error, const Command* command) {
  if (command != nullptr) {
    return fail_with(
        {fmt::format("{}; see `rdmawatch {} --help`", error.what(), command->parser->get_name())},
        command->usage_exit_code);
  }
  const std::vector<std::string> extra = program.remaining();
  const bool is_word = !extra.empty() && !extra.front().starts_with('-');
  const std::string cause = is_word ? fmt::format("no command is named \"{}\"", extra.front()) : error.what();
  return fail_with({cause + "; see `rdmawatch --help`"}, kUsageExitCode);
}

}  // namespace

int fail_with(const Error& error, int exit_code) {
  constexpr std::size_t kMaxMessageBytes = 2000;
  std::fprintf(stderr, "rdmawatch: %s\n", printable(error.message, kMaxMessageBytes).c_str());
  return exit_code;
}

int run_program(int argc, const char* const* argv) {
  CLI::App program{"Says which RDMA port, peer or path is broken, why, and what to do.", "rdmawatch"};
  program.set_version_flag("--version", fmt::format("rdmawatch {}", version()), "Print the version and exit");
  program.require_subcommand(0, 1);
  const std::vector<Command> commands = add_commands(program);
  program.footer(kProgramExamples);  // only now, or the commands would inherit it

  CommonFlags flags;
  add_common_flags(program, flags);
  for (const Command& command : commands) add_common_flags(*command.parser, flags);

  try {
    program.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return program.exit(error);
    return refuse_usage(program, error, command_named_in({argv + 1, argv + argc}, commands));
  }

  const auto chosen = std::find_if(commands.begin(), commands.end(),
                                   [](const Command& command) { return command.parser->parsed(); });
  if (chosen == commands.end()) {
    std::fputs(program.help().c_str(), stderr);
    return kUsageExitCode;
  }
  set_up_logging(flags.log_level);
  try {
    return chosen->run(flags);
  } catch (const std::exception& error) {
    // Not an abort: to a caller of `check`, the usage code says "unknown".
    return fail_with({fmt::format("internal error: {}", error.what())}, chosen->usage_exit_code);
  }
}

}  // namespace rdmawatch
