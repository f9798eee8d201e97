#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "history/timeline_recorder.h"
#include "history/watch_recorder.h"
#include "net/loop_timer.h"
#include "net/workers.h"

namespace rdmawatch {

// The daemon's history. Answers come from memory, and after the constructor all file access is on a worker,
// so a slow or full disk delays nothing and loses nothing before a restart.
//
// Changes are appended to the file, which is replaced when it has grown to two thirds of `size_bytes`. The
// entries take a third, so that both files fit meanwhile.
class TimelineKeeper {
 public:
  TimelineKeeper(EventLoop& loop, std::string directory, std::size_t size_bytes);
  ~TimelineKeeper();  // gives the last write half a second
  TimelineKeeper(const TimelineKeeper&) = delete;
  TimelineKeeper& operator=(const TimelineKeeper&) = delete;

  void set_size(std::size_t size_bytes);
  // Also gives the report's findings their jobs, and their ages from before a restart.
  void record(Report& report, Duration poll_interval);
  [[nodiscard]] std::vector<Finding> interrupted_faults() const { return recorder_.interrupted_faults(); }
  // Fails until the first report.
  [[nodiscard]] Result<Json> answer(const TimelineQuery& query, bool with_jobs) const;
  [[nodiscard]] std::vector<std::string> notices() const;

 private:
  struct Write;

  void load();
  void restore(const Report& first);
  Write next_write();
  void begin_write();
  void finish_write(const Write& write, const Status& written);

  std::string directory_;
  std::size_t size_bytes_;
  TimelineStore store_;
  TimelineRecorder recorder_{store_};
  WatchRecorder watches_{store_};
  std::optional<SavedTimeline> loaded_;     // until the first report shows whose it is
  std::optional<TimelineHeading> heading_;  // from then on
  std::string member_;
  std::optional<std::size_t> file_bytes_;  // empty when the file must be replaced
  bool may_write_ = true;
  bool writing_ = false;
  Instant next_write_;
  std::string load_notice_;
  std::string save_notice_;
  LoopTimer write_timer_;
  Workers workers_;
};

}  // namespace rdmawatch
