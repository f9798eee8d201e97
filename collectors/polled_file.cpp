#include "collectors/polled_file.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>

namespace rdmawatch {
namespace {

std::atomic<rlim_t> descriptors_kept{0};

}  // namespace

KeptDescriptor KeptDescriptor::try_keep(Descriptor& file) {
  KeptDescriptor kept;
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0 || descriptors_kept >= limit.rlim_cur / 2) return kept;
  ++descriptors_kept;
  kept.file_ = std::move(file);
  return kept;
}

KeptDescriptor::~KeptDescriptor() {
  if (file_) --descriptors_kept;
}

bool PolledFile::replaced(const std::string& folder) {
  if (on_sysfs_) return false;
  const std::uint64_t changes = watch_->changes();
  if (std::exchange(changes_checked_, changes) == changes) return false;
  struct stat kept{};
  if (::fstat(kept_.get(), &kept) != 0 || kept.st_nlink == 0) return true;
  // With nothing under its name, the device may have just been renamed.
  return inode_of(folder + '/' + name_).value_or(kept.st_ino) != kept.st_ino;
}

std::optional<std::string_view> PolledFile::read_text(const std::string& folder, Room& room) {
  const auto text = [&room](ssize_t size) -> std::optional<std::string_view> {
    if (size < 0 || static_cast<std::size_t>(size) == room.size()) return std::nullopt;
    return std::string_view(room.data(), static_cast<std::size_t>(size));
  };
  reached_driver_ = true;
  if (kept_ && !replaced(folder)) {
    const ssize_t size = ::pread(kept_.get(), room.data(), room.size(), 0);
    if (size >= 0 || errno != ENODEV) return text(size);
  }

  close();
  Descriptor file{::open((folder + '/' + name_).c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY)};
  if (!file) {
    note_shortage(errno);
    reached_driver_ = false;
    return std::nullopt;
  }
  const ssize_t size = ::read(file.get(), room.data(), room.size());
  if (watch_ != nullptr && size >= 0 && ::lseek(file.get(), 0, SEEK_CUR) >= 0) {
    on_sysfs_ = is_on_sysfs(file);
    if (!on_sysfs_) watch_->add(folder);
    changes_checked_ = 0;                     // it may have been replaced before the watch began
    ::fcntl(file.get(), F_SETFL, O_NOATIME);  // saves a little on each read; only the owner may
    kept_ = KeptDescriptor::try_keep(file);
  }
  return text(size);
}

}  // namespace rdmawatch
