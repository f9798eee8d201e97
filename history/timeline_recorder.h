#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>

#include "history/counter_samples.h"
#include "history/finding_ages.h"
#include "history/port_events.h"
#include "history/timeline_file.h"
#include "history/timeline_store.h"
#include "model/report.h"

namespace rdmawatch {

// Turns reports into the findings and events of a timeline. It reads no clock and does no I/O.
//
// A flood must not push last night out of the store. So what keeps coming back becomes one entry with a
// count, and findings about peers, whose number grows with the fleet, have a budget.
class TimelineRecorder {
 public:
  explicit TimelineRecorder(TimelineStore& store) : store_(store) {}

  // Before the first report is recorded.
  void restore(SavedTimeline saved, const Report& first);
  // Also gives the report's findings their jobs, and their ages from before a restart.
  void record(Report& report);
  // The faults that held before the restart, and have been neither found again nor shown to be over.
  [[nodiscard]] std::vector<Finding> interrupted_faults() const;
  // Stores the latest counters of what still holds.
  void stop(WallTime now);

 private:
  using Key = std::tuple<std::string, std::string, std::optional<int>, std::string>;
  // The latest entry with a key. Its id is zero while the budget keeps it out of the store.
  struct Followed {
    TimelineEntry entry;
    Instant last_seen;
    Instant calm_from;  // each new entry moves it on
    std::optional<WallTime> gone_since;
    std::optional<CounterBaseline> baseline;
    std::optional<CarriedAge> age;
    bool changed = false;
    bool settled = false;  // it has ended, and its counters are final
  };

  static Key key_of(const TimelineEntry& entry);
  void begin(Followed& followed, TimelineEntry entry, Moment now);
  Followed& follow(const Finding& finding, const Report& report);
  void note_finding(Finding& finding, const Report& report);
  void note_omitted(std::size_t count, Moment now);
  void settle(Followed& followed, const Report& report);
  void give_up_on_interrupted(const Report& report);
  void save(Followed& followed);

  TimelineStore& store_;
  PortEvents events_;
  CounterSamples samples_;
  std::map<Key, Followed> followed_;
  std::map<Key, TimelineEntry> interrupted_;  // by the restart, and not yet found again
  Instant restored_;
  Instant peers_calm_from_;
};

}  // namespace rdmawatch
