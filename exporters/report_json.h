#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/json.h"
#include "model/report.h"

namespace rdmawatch {

enum class Audience : std::uint8_t {
  Network,
  Local,  // also gets the names of processes, jobs and pods
};

// The document of /api/v1/status and of every --json. A command adds its own fields to it.
Json report_json(const Report& report, Audience audience);

// The part of it that a member tells a command about the fleet.
Json summary_json(const Report& report, bool with_jobs = false, bool with_rails = false);

// A finding as it is read back, perhaps from a later release.
struct ReportedFinding {
  std::string code;
  std::string severity;
  std::string scope;
  std::string summary;
  std::optional<Finding> known;  // when this release knows the first three
};

// Without its jobs, which not every audience may see.
void to_json(Json& json, const Finding& finding);
void from_json(const Json& json, ReportedFinding& reported);
void to_json(Json& json, const JobName& job);
void from_json(const Json& json, JobName& job);
void to_json(Json& json, const QueuePairOwner& owner);
void from_json(const Json& json, QueuePairOwner& owner);

}  // namespace rdmawatch
