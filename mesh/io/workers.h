#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "mesh/io/waits.h"

namespace rdmawatch {

// Runs calls that can block. Jobs of one lane run in order, and no lane waits for another: threads start as
// they are needed and end when they are idle.
class Workers {
 public:
  // Runs on a worker. What it returns, if anything, runs on the loop, unless the Workers are gone by then.
  using Job = std::function<Action()>;

  explicit Workers(EventLoop& loop);
  ~Workers();  // does not wait: the jobs that are left finish by themselves
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;

  void run(const std::string& lane, Job job) { handle().run(lane, std::move(job)); }

  struct Pool;

  // Works on any thread, also after the Workers are gone.
  class Handle {
   public:
    explicit Handle(std::shared_ptr<Pool> pool) : pool_(std::move(pool)) {}

    void run(const std::string& lane, Job job) const;

    // Whichever thread lets go of `object` last, its destructor runs in `lane`.
    template <typename T>
    std::shared_ptr<T> destroyed_in(std::string lane, std::unique_ptr<T> object) const {
      return {object.release(), [handle = *this, lane = std::move(lane)](T* unused) {
                handle.run(lane, [unused] {
                  delete unused;
                  return Action();
                });
              }};
    }

   private:
    std::shared_ptr<Pool> pool_;
  };

  [[nodiscard]] Handle handle() const { return Handle(pool_); }

 private:
  std::shared_ptr<Pool> pool_;
};

}  // namespace rdmawatch
