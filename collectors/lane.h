#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "collectors/read_pool.h"
#include "collectors/read_progress.h"
#include "model/time.h"

namespace rdmawatch {

// A reader that one thread at a time may use, and its latest reading, which can be had while it hangs.
template <typename Reader, typename Reading>
class Lane : public std::enable_shared_from_this<Lane<Reader, Reading>> {
 public:
  struct Latest {
    std::optional<Reading> reading;
    Duration took{};
    std::optional<Instant> busy_since;
  };

  template <typename... Arguments>
  explicit Lane(const Arguments&... arguments) : reader_(arguments...) {}

  [[nodiscard]] bool busy() const {
    const std::lock_guard lock(mutex_);
    return latest_.busy_since.has_value();
  }

  // Calls use(latest), and nothing is published meanwhile. It spares a copy of the reading.
  template <typename Use>
  void with_latest(const Use& use) const {
    const std::lock_guard lock(mutex_);
    use(latest_);
  }

  // Up to then its work was known not to hang. It may lie ahead.
  [[nodiscard]] Instant moving_until() const { return moving_until_; }

  // Only when it is not busy, which it is from now until the result has run. That calls work(reader,
  // publish), where publish() makes the reader's reading the latest.
  template <typename Work>
  ReadPool::Read start(Instant now, Work work) {
    const std::lock_guard lock(mutex_);
    latest_.busy_since = now;
    return [self = this->shared_from_this(), work = std::move(work)] {
      const Instant began = std::chrono::steady_clock::now();
      const ReadProgress progress(self->moving_until_);
      work(self->reader_, [&self] {
        const std::lock_guard publishing(self->mutex_);
        self->latest_.reading = self->reader_.reading();
      });
      const std::lock_guard finishing(self->mutex_);
      self->latest_.took = std::chrono::steady_clock::now() - began;
      self->latest_.busy_since.reset();
    };
  }

  // Only when it is not busy.
  void put_away() {
    const std::lock_guard lock(mutex_);
    reader_.put_away();
    latest_ = {};
  }

 private:
  Reader reader_;
  mutable std::mutex mutex_;
  Latest latest_;
  std::atomic<Instant> moving_until_;
};

}  // namespace rdmawatch
