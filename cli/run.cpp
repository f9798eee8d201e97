#include <cstdio>
#include <cstdlib>
#include <memory>
#include <string>

#include <CLI/CLI.hpp>

#include "cli/command.h"
#include "daemon/daemon.h"
#include "daemon/http/web_server.h"

namespace rdmawatch {
namespace {

constexpr const char* kRunExamples =
    R"(SIGHUP rereads the settings and the mesh keys. SIGTERM says goodbye to the peers and exits.

Examples:
  rdmawatch run
  rdmawatch run --config.file=rdmawatch.yaml --web.listen-address=127.0.0.1:19683
  rdmawatch run --path.socket=/tmp/rdmawatch.sock     As an ordinary user)";

[[noreturn]] void run_until_stopped(DaemonOptions options, const CommonFlags& flags) {
  options.settings_file = flags.config_file;
  options.sysfs = flags.sysfs;
  options.procfs = flags.procfs;
  options.socket = flags.socket;
  options.socket_is_optional = flags.socket == kDefaultSocket;
  if (options.web_addresses.empty()) options.web_addresses = {kDefaultWebAddress};

  const Status ran = run_daemon(options);
  const int exit_code = ran ? 0 : fail_with(ran.error());
  // No destructors of statics: a thread that hung in a driver may still wake and use them.
  std::fflush(nullptr);
  std::_Exit(exit_code);
}

}  // namespace

Command add_run_command(CLI::App& program) {
  const auto options = std::make_shared<DaemonOptions>();
  CLI::App* parser = program.add_subcommand("run", "Run the daemon")->footer(kRunExamples);
  parser
      ->add_option("--web.listen-address", options->web_addresses,
                   std::string{"Where to serve HTTP; may be repeated (default: "} + kDefaultWebAddress + ")")
      ->type_name("[HOST]:PORT")
      ->allow_extra_args(false);
  parser->add_option("--web.config.file", options->web_config_file, "TLS and passwords for HTTP")
      ->type_name("FILE");
  return {.parser = parser,
          .run = [options](const CommonFlags& flags) -> int { run_until_stopped(*options, flags); }};
}

}  // namespace rdmawatch
