#pragma once

#include <functional>
#include <string>

namespace CLI {
class App;
}

namespace rdmawatch {

// The flags that every command takes, before or after its name.
struct CommonFlags {
  std::string config_file;  // empty: the default file
  std::string sysfs = "/sys";
  std::string procfs = "/proc";
  std::string socket = "/run/rdmawatch/rdmawatch.sock";
  std::string log_level = "info";
};

struct Command {
  CLI::App* parser = nullptr;
  std::function<int(const CommonFlags&)> run;  // gives the exit code
  int usage_exit_code = 2;
};

// Each adds its subcommand, flags and help to the program's parser.
Command add_run_command(CLI::App& program);

}  // namespace rdmawatch
