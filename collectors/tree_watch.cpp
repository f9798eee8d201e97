#include "collectors/tree_watch.h"

#include <sys/inotify.h>
#include <unistd.h>

#include <array>

namespace rdmawatch {

void TreeWatch::add(const std::string& folder) {
  std::unique_lock lock(mutex_);
  if (!events_) events_ = Descriptor(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
  const int events = events_.get();
  lock.unlock();  // following the path may hang
  constexpr std::uint32_t kChanges = IN_CREATE | IN_DELETE | IN_MOVE | IN_DELETE_SELF | IN_MOVE_SELF;
  if (::inotify_add_watch(events, folder.c_str(), kChanges) >= 0) return;
  lock.lock();
  blind_ = true;
}

void TreeWatch::look() {
  const std::lock_guard lock(mutex_);
  bool changed = blind_;
  std::array<char, 4096> unread;
  while (events_ && ::read(events_.get(), unread.data(), unread.size()) > 0) changed = true;
  if (changed) ++changes_;
}

}  // namespace rdmawatch
