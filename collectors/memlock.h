#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/host_snapshot.h"

namespace rdmawatch {

// Finds the programs that start jobs, which inherit their locked-memory limit.
class LauncherLimits {
 public:
  std::vector<MemlockLimit> read(const std::string& procfs);

 private:
  struct Bystander {
    std::uint64_t inode = 0;
    int looks = 0;
  };

  // A node has thousands of processes, so the names of those known to be no launcher are not read again.
  std::map<int, Bystander> bystanders_;
};

// Unlimited for a process that the kernel exempts.
std::optional<MemlockLimit> read_own_memlock(const std::string& procfs);

}  // namespace rdmawatch
