#pragma once

#include <atomic>
#include <utility>

#include "model/time.h"

// A long piece of work says that it is getting on, so that a busy host is not taken for a hung device.
namespace rdmawatch {

// While it lives, what this thread reports goes to `moving_until`.
class ReadProgress {
 public:
  explicit ReadProgress(std::atomic<Instant>& moving_until)
      : outer_(std::exchange(listener(), &moving_until)) {}
  ReadProgress(const ReadProgress&) = delete;
  ReadProgress& operator=(const ReadProgress&) = delete;
  ~ReadProgress() { listener() = outer_; }

  // Nothing has hung so far, and the next step may take `allowance` without the device being at fault.
  static void report(Duration allowance = Duration::zero()) {
    if (listener() != nullptr) *listener() = std::chrono::steady_clock::now() + allowance;
  }

 private:
  static std::atomic<Instant>*& listener() {
    thread_local std::atomic<Instant>* current = nullptr;
    return current;
  }

  std::atomic<Instant>* outer_;
};

}  // namespace rdmawatch
