#pragma once

#include <sys/timerfd.h>
#include <unistd.h>

#include <cstdint>

#include "model/descriptor.h"
#include "model/time.h"

namespace rdmawatch {

// One thread waits for it, and another sets and cancels it without waking the first.
class HandOverTimer {
 public:
  explicit operator bool() const { return static_cast<bool>(timer_); }

  // It rings every `period` until it is cancelled, so that a ring which came too early is not the last.
  void set(Duration period) const {
    const timespec time{period / 1s, std::chrono::nanoseconds(period % 1s).count()};
    const itimerspec when{.it_interval = time, .it_value = time};
    ::timerfd_settime(timer_.get(), 0, &when, nullptr);
  }
  void cancel() const { set(Duration::zero()); }

  // False if it is broken.
  [[nodiscard]] bool wait() const {
    std::uint64_t rings = 0;
    return ::read(timer_.get(), &rings, sizeof rings) > 0;
  }

 private:
  Descriptor timer_{::timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC)};
};

}  // namespace rdmawatch
