#include "model/time.h"

#include <fmt/format.h>

#include <ctime>
#include <string_view>

namespace rdmawatch {
namespace {

std::string with_unit(double value, std::string_view unit) {
  std::string number = fmt::format("{:.{}f}", value, value < 10 ? 1 : 0);
  if (number.ends_with(".0")) number.resize(number.size() - 2);
  return fmt::format("{} {}", number, unit);
}

}  // namespace

std::string format_duration(Duration duration) {
  const double seconds = to_seconds(duration);
  if (seconds <= 0) return "0 s";
  if (seconds < 1e-3) return with_unit(seconds * 1e6, "us");
  if (seconds < 1) return with_unit(seconds * 1e3, "ms");
  if (seconds < 120) return with_unit(seconds, "s");
  if (seconds < 2 * 3600) return with_unit(seconds / 60, "min");
  if (seconds < 48 * 3600) return with_unit(seconds / 3600, "h");
  return with_unit(seconds / 86400, "days");
}

std::string format_rfc3339(WallTime time) {
  const auto whole = std::chrono::floor<std::chrono::seconds>(time);
  const auto milliseconds = std::chrono::duration_cast<std::chrono::milliseconds>(time - whole).count();
  const std::time_t seconds = whole.time_since_epoch().count();
  std::tm parts{};
  gmtime_r(&seconds, &parts);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", parts.tm_year + 1900, parts.tm_mon + 1,
                     parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec, milliseconds);
}

}  // namespace rdmawatch
