#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "collectors/polled_file.h"
#include "collectors/schedule.h"
#include "model/node_snapshot.h"
#include "model/prefetch.h"

namespace rdmawatch {

// hfi1 has several counters for each of its contexts. Those that the rules use are never left out.
inline constexpr std::size_t kMostCountersInFolder = 512;

// Overwrites a list of counters, reusing its memory.
class CounterWriter {
 public:
  explicit CounterWriter(std::vector<Counter>& counters) : counters_(counters) {}
  CounterWriter(const CounterWriter&) = delete;
  CounterWriter& operator=(const CounterWriter&) = delete;
  ~CounterWriter() { counters_.resize(written_); }

  void add(const Counter& counter) {
    if (written_ == counters_.size()) counters_.emplace_back();
    counters_[written_++] = counter;
  }

 private:
  std::vector<Counter>& counters_;
  std::size_t written_ = 0;
};

// Every file of one counters/, counters_ext/ or hw_counters/ folder.
class CounterFolder {
 public:
  CounterFolder(CounterSource source, TreeWatch* watch) : source_(source), watch_(watch) {}

  // Finds which files there are below `parent`, a port's or a device's folder, without reading any.
  void survey(const std::string& parent);
  // Reads those that are due, and gives the latest value of each that has one.
  void read(const Turn& turn, CounterWriter& out);
  // For while the counters come from netlink, which leaves out the settings among them.
  void read_settings(const Turn& turn, CounterWriter& out);
  void try_again();
  void close();
  void prefetch_files() const { prefetch(files_); }

 private:
  struct File {
    PolledFile file;
    Counter counter;
    bool every_poll = false;
    bool setting = false;
    bool tried = false;
    bool known = false;
  };

  void read_file(File& file, const Turn& turn, bool due, CounterWriter& out);

  CounterSource source_;
  TreeWatch* watch_;
  std::string path_;
  std::vector<FolderEntry> listing_;
  std::vector<File> files_;
};

}  // namespace rdmawatch
