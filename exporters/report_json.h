#pragma once

#include <nlohmann/json_fwd.hpp>

#include "model/report.h"

namespace rdmawatch {

enum class Audience : std::uint8_t {
  Network,
  Local,  // also gets the names of processes
};

// The document of /api/v1/status and of every --json. A command adds its own fields to it.
nlohmann::json report_json(const Report& report, Audience audience);

}  // namespace rdmawatch
