#include "daemon/file_watch.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <thread>
#include <utility>

namespace rdmawatch {

FileWatch::FileWatch(const std::string& path)
    : folder_(std::filesystem::path{path}.parent_path()),
      name_(std::filesystem::path{path}.filename()),
      changes_(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC)),
      wakes_(::eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)) {}

bool FileWatch::renew() {
  // Not IN_CREATE: the file is still empty then.
  constexpr std::uint32_t kChanges =
      IN_CLOSE_WRITE | IN_ATTRIB | IN_MOVE | IN_DELETE | IN_MOVE_SELF | IN_DELETE_SELF;
  const int earlier =
      std::exchange(watch_, ::inotify_add_watch(changes_.get(), folder_.c_str(), kChanges | IN_ONLYDIR));
  if (earlier >= 0 && earlier != watch_) ::inotify_rm_watch(changes_.get(), earlier);
  return watch_ >= 0 && wakes_;
}

// An event without a name is about the folder itself, or says that events were lost.
bool FileWatch::take_changes() {
  bool changed = false;
  alignas(inotify_event) std::array<char, 4096> events;
  for (ssize_t size = 0; (size = ::read(changes_.get(), events.data(), events.size())) > 0;) {
    for (ssize_t offset = 0; offset < size;) {
      const auto* event = reinterpret_cast<const inotify_event*>(events.data() + offset);
      changed = changed || event->len == 0 || name_ == event->name;
      offset += static_cast<ssize_t>(sizeof(inotify_event) + event->len);
    }
  }
  return changed;
}

void FileWatch::wait(Duration longest) {
  const Instant end = std::chrono::steady_clock::now() + longest;
  for (Duration left = longest; left > 0s; left = end - std::chrono::steady_clock::now()) {
    std::array<pollfd, 2> sources{{{wakes_.get(), POLLIN}, {changes_.get(), POLLIN}}};
    const auto timeout = std::chrono::ceil<std::chrono::milliseconds>(left);
    if (::poll(sources.data(), sources.size(), static_cast<int>(timeout.count())) < 0) {
      std::this_thread::sleep_for(std::min<Duration>(left, 100ms));  // a lasting failure must not spin
    }
    eventfd_t wakes = 0;
    const bool woken = ::eventfd_read(wakes_.get(), &wakes) == 0;
    if (take_changes() || woken) return;
  }
}

void FileWatch::wake() const { ::eventfd_write(wakes_.get(), 1); }

}  // namespace rdmawatch
