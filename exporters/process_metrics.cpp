#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <ctime>
#include <filesystem>
#include <optional>
#include <system_error>

#include <fcntl.h>

#include "exporters/metrics.h"
#include "model/descriptor.h"
#include "model/text.h"

// These describe the daemon itself, so they come from the real /proc whatever --path.procfs says.
namespace rdmawatch {
namespace {

const WallTime kProcessStart = std::chrono::system_clock::now();

std::optional<std::uint64_t> open_descriptors() {
  constexpr const char* kFolder = "/proc/self/fd";
  // Since Linux 6.2 the folder's size is the count, which saves listing hundreds of kept sysfs files.
  struct stat folder{};
  if (::stat(kFolder, &folder) == 0 && folder.st_size > 0) return folder.st_size;
  std::error_code error;
  std::uint64_t count = 0;
  for (std::filesystem::directory_iterator entry(kFolder, error), end; !error && entry != end;
       entry.increment(error)) {
    ++count;
  }
  if (error || count == 0) return std::nullopt;
  return count - 1;  // the listing's own
}

void write_memory(MetricText& text) {
  const Descriptor file(::open("/proc/self/statm", O_RDONLY | O_CLOEXEC));
  std::array<char, 256> line{};
  const ssize_t length = file ? ::read(file.get(), line.data(), line.size()) : -1;
  if (length <= 0) return;
  const auto fields = split({line.data(), static_cast<std::size_t>(length)}, ' ');
  const auto bytes = [&](std::size_t index) -> std::optional<std::uint64_t> {
    const auto pages = index < fields.size() ? parse_unsigned(fields[index]) : std::nullopt;
    if (!pages) return std::nullopt;
    return *pages * static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE));
  };
  text.gauge("process_virtual_memory_bytes", "Address space in use.").sample({}, bytes(0));
  text.gauge("process_resident_memory_bytes", "Resident memory.").sample({}, bytes(1));
}

}  // namespace

void write_process_metrics(MetricText& text) {
  if (timespec used{}; ::clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used) == 0) {
    text.counter("process_cpu_seconds_total", "User and system CPU time.")
        .sample({}, to_seconds(std::chrono::seconds(used.tv_sec) + Duration(used.tv_nsec)));
  }
  write_memory(text);
  text.gauge("process_open_fds", "Open file descriptors.").sample({}, open_descriptors());
  if (rlimit limit{}; ::getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    text.gauge("process_max_fds", "The limit on open file descriptors.").sample({}, limit.rlim_cur);
  }
  text.gauge("process_start_time_seconds", "When the daemon started, in Unix time.")
      .sample({}, to_seconds(kProcessStart.time_since_epoch()));
}

}  // namespace rdmawatch
