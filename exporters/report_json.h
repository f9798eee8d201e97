#pragma once

#include <cstdint>
#include <string>

#include <nlohmann/json_fwd.hpp>

#include "model/report.h"

namespace rdmawatch {

enum class Audience : std::uint8_t {
  Network,
  Local,  // also gets the names of processes
};

// The document of /api/v1/status and of every --json. A command adds its own fields to it.
nlohmann::json report_json(const Report& report, Audience audience);
nlohmann::json finding_json(const Finding& finding);

// Unlike dump(), this does not throw on text that is no UTF-8. A negative indent gives one line.
std::string json_text(const nlohmann::json& document, int indent = -1);

}  // namespace rdmawatch
