#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <string>

#include "model/descriptor.h"

namespace rdmawatch {

// sysfs fails the read of a file that is gone, but in any other tree an open file outlives its name. This
// tells, with one call a poll, whether any file there was made, replaced or removed. Any thread may use it.
class TreeWatch {
 public:
  void add(const std::string& folder);
  // Once a poll.
  void look();
  // Rises at a look() that found a change, and at each one if some folder cannot be watched. Never zero.
  [[nodiscard]] std::uint64_t changes() const { return changes_; }

 private:
  std::mutex mutex_;
  Descriptor events_;
  bool blind_ = false;
  std::atomic<std::uint64_t> changes_ = 1;
};

}  // namespace rdmawatch
