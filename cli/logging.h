#pragma once

#include <string>

namespace rdmawatch {

// Sends spdlog's default logger to standard error: with priorities when that is the journal, else with times.
void set_up_logging(const std::string& level);

}  // namespace rdmawatch
