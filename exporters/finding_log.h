#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/report.h"

namespace rdmawatch {

enum class LogTarget : std::uint8_t {
  Logger,   // spdlog's default logger
  Journal,  // systemd's, with fields to filter on
};

// The journal when standard error leads there, else the logger.
LogTarget usual_log_target();

// "RDMAWATCH_CODE=port_down" and so on, without those that do not apply.
std::vector<std::string> journal_fields(const Finding& finding);

// Logs each finding once when it starts, when its severity or scope changes, and when it clears.
class FindingLog {
 public:
  explicit FindingLog(LogTarget target = usual_log_target()) : target_(target) {}

  void publish(const Report& report);

 private:
  struct Logged {
    Finding finding;
    Instant first_seen;
  };

  LogTarget target_;
  std::vector<Logged> logged_;
};

}  // namespace rdmawatch
