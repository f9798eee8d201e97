#include "model/file_fingerprint.h"

#include <sys/stat.h>

#include <cerrno>

#include <fmt/format.h>

namespace rdmawatch {

std::string file_fingerprint(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return fmt::format("errno {}", errno);
  return fmt::format("{} {} {} {}.{}", status.st_dev, status.st_ino, status.st_size, status.st_ctim.tv_sec,
                     status.st_ctim.tv_nsec);
}

}  // namespace rdmawatch
