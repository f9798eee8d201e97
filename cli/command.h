#pragma once

#include <functional>
#include <string>

#include "model/result.h"

namespace CLI {
class App;
}

namespace rdmawatch {

inline constexpr const char* kDefaultSocket = "/run/rdmawatch/rdmawatch.sock";

// The flags that every command takes, before or after its name.
struct CommonFlags {
  std::string config_file;  // empty: the default file
  std::string sysfs = "/sys";
  std::string procfs = "/proc";
  std::string socket = kDefaultSocket;
  std::string log_level = "info";
};

struct Command {
  CLI::App* parser = nullptr;
  std::function<int(const CommonFlags&)> run;  // gives the exit code
  int usage_exit_code = 2;
};

// Prints "rdmawatch: <message>" on standard error, and gives `exit_code` back.
int fail_with(const Error& error, int exit_code = 1);

// Each adds its subcommand, flags and help to the program's parser. They are listed in program.cpp.
Command add_run_command(CLI::App& program);

Command add_status_command(CLI::App& program);
Command add_check_command(CLI::App& program);
Command add_fleet_command(CLI::App& program);

Command add_probe_command(CLI::App& program);
Command add_test_command(CLI::App& program);
Command add_selftest_command(CLI::App& program);

Command add_explain_command(CLI::App& program);
Command add_history_command(CLI::App& program);

Command add_snapshot_command(CLI::App& program);
Command add_retire_command(CLI::App& program);
Command add_maintenance_command(CLI::App& program);
Command add_release_command(CLI::App& program);
Command add_resume_command(CLI::App& program);
Command add_inspect_command(CLI::App& program);

Command add_check_config_command(CLI::App& program);
Command add_keygen_command(CLI::App& program);
Command add_open_kernel_log_command(CLI::App& program);

}  // namespace rdmawatch
