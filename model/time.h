#pragma once

#include <chrono>
#include <string>

namespace rdmawatch {

using namespace std::chrono_literals;  // NOLINT(google-build-using-namespace)

using Duration = std::chrono::nanoseconds;
// All timing is monotonic. The wall clock only labels things for people, and for what outlives a reboot.
using Instant = std::chrono::steady_clock::time_point;
using WallTime = std::chrono::system_clock::time_point;

struct Moment {
  Instant steady;
  WallTime wall;
};

inline double to_seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }
inline Duration from_seconds(double seconds) {
  return std::chrono::duration_cast<Duration>(std::chrono::duration<double>(seconds));
}

// For people: "3.2 us", "105 ms", "4.3 s", "12 min", "3 h".
std::string format_duration(Duration duration);
// UTC with milliseconds: "2026-01-31T12:00:00.000Z".
std::string format_rfc3339(WallTime time);

}  // namespace rdmawatch
