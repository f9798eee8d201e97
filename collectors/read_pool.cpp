#include "collectors/read_pool.h"

#include <pthread.h>

#include <condition_variable>
#include <csignal>
#include <cstdint>
#include <deque>
#include <mutex>
#include <system_error>

namespace rdmawatch {
namespace {

class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before_);
  }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

}  // namespace

std::thread start_quiet_thread(const char* name, std::function<void()> body) {
  const SignalsBlocked blocked;
  return std::thread([name, body = std::move(body)] {
    pthread_setname_np(pthread_self(), name);
    body();
  });
}

struct ReadPool::Shared : std::enable_shared_from_this<Shared> {
  struct Queued {
    Read read;
    std::uint64_t batch = 0;
  };

  std::mutex mutex;
  std::condition_variable work;
  std::condition_variable progress;
  std::deque<Queued> queue;
  std::uint64_t batch = 0;
  std::size_t unfinished = 0;  // of the latest batch
  int threads = 0;
  bool one_is_idle = false;
  bool stopping = false;
  std::uint64_t batch_run_here = 0;  // zero for none

  void add_batch(std::vector<Read> reads) {
    ++batch;
    unfinished = reads.size();
    for (Read& read : reads) queue.push_back({std::move(read), batch});
  }

  void run_next(std::unique_lock<std::mutex>& lock) {
    Queued next = std::move(queue.front());
    queue.pop_front();
    lock.unlock();
    next.read();
    next.read = nullptr;
    lock.lock();
    if (next.batch == batch && --unfinished == 0) progress.notify_all();
  }

  void await_batch(std::unique_lock<std::mutex>& lock, Duration patience) {
    const Instant deadline = std::chrono::steady_clock::now() + patience;
    const auto over = [this] { return unfinished == 0 || stopping; };
    for (Instant now = std::chrono::steady_clock::now(); !stopping; now = std::chrono::steady_clock::now()) {
      const bool waiting = !queue.empty();
      if (waiting) add_thread();
      if (now >= deadline) return;
      if (progress.wait_until(lock, waiting ? std::min(now + kHandOver, deadline) : deadline, over)) return;
    }
  }

  void serve() {
    std::unique_lock lock(mutex);
    while (!stopping && !(queue.empty() && one_is_idle)) {
      if (queue.empty()) {
        one_is_idle = true;
        work.wait(lock);
        one_is_idle = false;
        continue;
      }
      run_next(lock);
    }
    --threads;
    progress.notify_all();
  }

  void add_thread() {
    if (one_is_idle) return work.notify_one();
    try {
      start_quiet_thread("read", [self = shared_from_this()] { self->serve(); }).detach();
      ++threads;
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): tried again at the next hand-over
    }
  }
};

ReadPool::ReadPool() : shared_(std::make_shared<Shared>()) {}

ReadPool::~ReadPool() {
  interrupt();
  std::unique_lock lock(shared_->mutex);
  shared_->progress.wait_for(lock, kWaitAtExit, [this] { return shared_->threads == 0; });
}

void ReadPool::run(std::vector<Read> reads, Duration patience) {
  std::unique_lock lock(shared_->mutex);
  shared_->add_batch(std::move(reads));
  shared_->await_batch(lock, patience);
}

bool ReadPool::run_here(std::vector<Read> reads) {
  Shared& pool = *shared_;
  std::unique_lock lock(pool.mutex);
  pool.add_batch(std::move(reads));
  const std::uint64_t batch = pool.batch_run_here = pool.batch;
  while (pool.batch_run_here == batch && !pool.queue.empty() && !pool.stopping) pool.run_next(lock);
  if (pool.batch_run_here != batch) return false;
  pool.batch_run_here = 0;
  return true;
}

bool ReadPool::take_over(Duration patience) {
  std::unique_lock lock(shared_->mutex);
  if (std::exchange(shared_->batch_run_here, 0) == 0) return false;
  shared_->await_batch(lock, patience);
  return true;
}

void ReadPool::interrupt() {
  const std::lock_guard lock(shared_->mutex);
  shared_->stopping = true;
  shared_->work.notify_all();
  shared_->progress.notify_all();
}

}  // namespace rdmawatch
