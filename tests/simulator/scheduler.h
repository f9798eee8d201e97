#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <tuple>
#include <utility>
#include <vector>

#include "model/time.h"

namespace rdmawatch::sim {

// Virtual time: it jumps from one action to the next. Actions due at one moment run in the order given.
class Scheduler {
 public:
  using Action = std::function<void()>;

  [[nodiscard]] Instant now() const { return now_; }

  void at(Instant when, Action action) {
    queue_.push_back({std::max(when, now_), ++count_, std::move(action)});
    std::push_heap(queue_.begin(), queue_.end(), later);
  }
  void after(Duration delay, Action action) { at(now_ + delay, std::move(action)); }

  void run_for(Duration duration) {
    const Instant end = now_ + duration;
    while (!queue_.empty() && queue_.front().when <= end) {
      std::pop_heap(queue_.begin(), queue_.end(), later);
      const Entry entry = std::move(queue_.back());
      queue_.pop_back();
      now_ = entry.when;
      entry.action();
    }
    now_ = end;
  }

 private:
  struct Entry {
    Instant when;
    std::uint64_t order;
    Action action;
  };
  static constexpr auto later = [](const Entry& left, const Entry& right) {
    return left.when != right.when ? left.when > right.when : left.order > right.order;
  };

  Instant now_{24h};
  std::uint64_t count_ = 0;
  std::vector<Entry> queue_;
};

}  // namespace rdmawatch::sim
