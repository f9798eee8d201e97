// Preloaded, this puts the wall clock off by the seconds in the file that WALL_CLOCK_OFFSET names.
// libfaketime would also shift the event loop's monotonic timer, which then may never fire.
#include <sys/syscall.h>
#include <unistd.h>

#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <fstream>

extern "C" int clock_gettime(clockid_t clock_id, timespec* tp) noexcept {
  constexpr std::int64_t kSecond = 1'000'000'000;
  double offset = 0;
  const char* file = std::getenv("WALL_CLOCK_OFFSET");
  if (clock_id == CLOCK_REALTIME && file != nullptr) std::ifstream(file) >> offset;
  if (::syscall(SYS_clock_gettime, clock_id, tp) != 0) return -1;
  const std::int64_t time = tp->tv_sec * kSecond + tp->tv_nsec + std::llround(offset * kSecond);
  *tp = {.tv_sec = time / kSecond, .tv_nsec = time % kSecond};
  return 0;
}
