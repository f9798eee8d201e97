#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "collectors/polled_file.h"

namespace rdmawatch {

// Tells, with one call for a whole folder, whether a file that is kept open there may have been replaced.
class FolderWatch {
 public:
  // Since the last call. Never on sysfs, which fails the read of a file that is gone.
  bool may_have_changed(const std::string& path);

 private:
  KeptDescriptor folder_;
  bool on_sysfs_ = false;
  std::optional<std::int64_t> settled_change_;  // nanoseconds on the wall clock
};

}  // namespace rdmawatch
