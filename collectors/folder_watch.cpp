#include "collectors/folder_watch.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <chrono>
#include <utility>

#include "model/time.h"

namespace rdmawatch {

bool FolderWatch::may_have_changed(const std::string& path) {
  if (on_sysfs_) return false;
  struct stat status{};
  if (!folder_ || ::fstat(folder_.get(), &status) != 0 || status.st_nlink == 0) {
    *this = {};
    Descriptor folder{::open(path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC)};
    on_sysfs_ = folder && is_on_sysfs(folder);
    if (folder && !on_sysfs_) folder_ = KeptDescriptor::try_keep(folder);
    return true;
  }
  const std::chrono::nanoseconds change = status.st_ctim.tv_sec * 1s + status.st_ctim.tv_nsec * 1ns;
  if (settled_change_ == change.count()) return false;
  // File times are coarse, so a second change soon after the first may leave them as they are.
  const bool settled = std::chrono::system_clock::now().time_since_epoch() - change > 2s;
  settled_change_ = settled ? std::optional(change.count()) : std::nullopt;
  return true;
}

}  // namespace rdmawatch
