#include <cerrno>
#include <cstdio>

#include <CLI/CLI.hpp>

#include "cli/command.h"
#include "mesh/control/keys.h"

namespace rdmawatch {
namespace {

constexpr const char* kKeygenExamples =
    R"(Every node of a mesh needs the same key, in the file that mesh.key_file names.

Example:
  (umask 077; rdmawatch keygen > /etc/rdmawatch/mesh.key))";

int print_new_key(const CommonFlags& /*flags*/) {
  const auto key = generate_key();
  if (!key) return fail_with(key.error());
  if (std::puts(key->c_str()) < 0 || std::fflush(stdout) != 0) {
    return fail_with(Error::from_errno("cannot write the key", errno));
  }
  return 0;
}

}  // namespace

Command add_keygen_command(CLI::App& program) {
  return {.parser = program.add_subcommand("keygen", "Print a new mesh key")->footer(kKeygenExamples),
          .run = print_new_key};
}

}  // namespace rdmawatch
