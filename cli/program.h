#pragma once

namespace rdmawatch {

// Parses the command line and runs the command it names; gives the exit code.
int run_program(int argc, const char* const* argv);

}  // namespace rdmawatch
