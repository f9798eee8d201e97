#pragma once

#include <functional>
#include <memory>
#include <thread>
#include <vector>

#include "model/time.h"

namespace rdmawatch {

// Runs reads that may hang. One thread does them all, which costs one wake-up; while reads are kept waiting,
// a further thread joins every few milliseconds.
class ReadPool {
 public:
  using Read = std::function<void()>;

  // Reads that are kept waiting this long get another thread.
  static constexpr Duration kHandOver = 10ms;
  // Long enough for a read that works to end before the process does.
  static constexpr Duration kWaitAtExit = 200ms;

  ReadPool();
  ~ReadPool();  // a read that hangs is left to its thread, so it must own all that it uses
  ReadPool(const ReadPool&) = delete;
  ReadPool& operator=(const ReadPool&) = delete;

  // Returns when these reads are done, when `patience` has run out, or after interrupt().
  void run(std::vector<Read> reads, Duration patience);
  // Runs them on this thread, which costs no wake-up. False if take_over() was called meanwhile.
  bool run_here(std::vector<Read> reads);
  // From another thread: goes on with the reads of run_here() as run() would. False if none is in progress.
  bool take_over(Duration patience);
  // From any thread, and for good.
  void interrupt();

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
};

// With every signal blocked: they are for the main thread, and would cut a read short.
std::thread start_quiet_thread(const char* name, std::function<void()> body);

}  // namespace rdmawatch
