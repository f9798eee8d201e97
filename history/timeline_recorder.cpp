#include "history/timeline_recorder.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "model/catalogue.h"
#include "model/text.h"

namespace rdmawatch {
namespace {

// Each key gets 6 entries at once, and then one in 10 minutes.
constexpr Duration kRepeatCost = 10min;
constexpr Duration kRepeatCredit = 5 * kRepeatCost;
// Findings about peers get 200 entries at once, and then one a minute.
constexpr Duration kPeerEntryCost = 1min;
constexpr Duration kPeerEntryCredit = 199 * kPeerEntryCost;
// Error counters are read every ten seconds.
constexpr Duration kCounterLag = 15s;
constexpr std::size_t kMostJobsKept = 16;
constexpr std::size_t kMostEvidenceKept = 8;
constexpr std::size_t kLongestKeptLine = 512;

// Takes from a budget that time fills again, if there is enough.
bool spend(Instant& calm_from, Instant now, Duration cost, Duration credit) {
  if (calm_from - now > credit) return false;
  calm_from = std::max(calm_from, now) + cost;
  return true;
}

void take_description(TimelineEntry& entry, const Finding& finding, const Report& report) {
  entry.severity = finding.severity;
  entry.scope = name_of(finding.scope);
  entry.culprit = finding.culprit;
  entry.switch_name = finding.switch_name;
  entry.summary = printable(finding.summary, kLongestKeptLine);
  entry.evidence.clear();
  for (const std::string& line : finding.evidence) {
    if (entry.evidence.size() < kMostEvidenceKept)
      entry.evidence.push_back(printable(line, kLongestKeptLine));
  }
  for (const PathView& path : report.mesh.paths) {
    if (path.peer == finding.peer && path.device == finding.device && path.port == finding.port &&
        !path.cross_rail)
      entry.peer_port = port_name(path.peer_device, path.peer_port);
  }
}

// The blame often follows the first sight of a fault, and lapses while it heals.
bool says_more(const Finding& finding, const TimelineEntry& entry) {
  if (finding.severity != entry.severity) return finding.severity > entry.severity;
  return (entry.culprit.empty() && !finding.culprit.empty()) ||
         (entry.switch_name.empty() && !finding.switch_name.empty());
}

// Gives whether there was a new one.
bool add_jobs(TimelineEntry& entry, const Report& report) {
  bool added = false;
  for (const QueuePairOwner& owner : report.queue_pair_owners) {
    if (!owner.job || owner.device != entry.device || entry.port.value_or(owner.port) != owner.port) continue;
    if (entry.jobs.size() == kMostJobsKept || std::ranges::count(entry.jobs, *owner.job) > 0) continue;
    entry.jobs.push_back(*owner.job);
    added = true;
  }
  return added;
}

TimelineEntry node_event(const char* code, Severity severity, const char* summary, WallTime time) {
  return {.kind = EntryKind::Event,
          .code = code,
          .start = time,
          .end = time,
          .state = EntryState::Ended,
          .severity = severity,
          .summary = summary};
}

}  // namespace

TimelineRecorder::Key TimelineRecorder::key_of(const TimelineEntry& entry) {
  return {entry.code, entry.device, entry.port, entry.peer};
}

void TimelineRecorder::restore(SavedTimeline saved, const Report& first) {
  const HostSnapshot& host = first.snapshot.host;
  const bool rebooted = !saved.entries.empty() && saved.heading.boot_id != host.boot_id;
  restored_ = first.now.steady;
  if (saved.heading.complete_since) store_.mark_incomplete_until(*saved.heading.complete_since);
  for (TimelineEntry& entry : saved.entries) {
    if (rebooted || std::chrono::abs(first.now.wall - entry.end) > kLongestBridgedStop) entry.since.reset();
    if (entry.since) interrupted_[key_of(entry)] = entry;
    store_.put(std::move(entry));
  }
  if (saved.lost_at) {
    store_.put(node_event("daemon_lost", Severity::Warning,
                          rebooted ? "crashed or lost power; it was last known to run"
                                   : "lost its daemon without notice; it was last known to run",
                          *saved.lost_at));
  }
  if (rebooted && host.uptime) {
    const auto uptime = std::chrono::duration_cast<WallTime::duration>(*host.uptime);
    store_.put(node_event("node_booted", Severity::Warning, "booted", first.now.wall - uptime));
  }
}

void TimelineRecorder::begin(Followed& followed, TimelineEntry entry, Moment now) {
  if (followed.entry.id != 0 && !followed.settled) save(followed);
  if (spend(followed.calm_from, now.steady, kRepeatCost, kRepeatCredit) || followed.entry.id == 0) {
    followed.entry = std::move(entry);
    followed.baseline = samples_.baseline_of(followed.entry);
  } else {
    ++followed.entry.count;
    followed.entry.state = entry.state;
    followed.entry.end = std::max(followed.entry.end, entry.end);
  }
  followed.age.reset();
  followed.last_seen = now.steady;
  followed.changed = true;
  followed.settled = false;
}

TimelineRecorder::Followed& TimelineRecorder::follow(const Finding& finding, const Report& report) {
  TimelineEntry entry{.code = std::string(name_of(finding.code)),
                      .start = finding.since,
                      .end = report.now.wall,
                      .device = finding.device,
                      .port = finding.port,
                      .peer = finding.peer};
  const auto [place, is_new] = followed_.try_emplace(key_of(entry));
  Followed& followed = place->second;
  if (!is_new && followed.entry.state == EntryState::Ongoing) return followed;
  if (auto earlier = interrupted_.extract(place->first)) {
    earlier.mapped().state = EntryState::Ongoing;
    begin(followed, std::move(earlier.mapped()), report.now);
    followed.age.emplace(followed.entry, finding);
  } else {
    // One that another finding explained for a while keeps its `since`.
    if (!is_new) entry.start = std::max(entry.start, followed.entry.end);
    take_description(entry, finding, report);
    begin(followed, std::move(entry), report.now);
  }
  return followed;
}

void TimelineRecorder::note_finding(Finding& finding, const Report& report) {
  Followed& followed = follow(finding, report);
  TimelineEntry& entry = followed.entry;
  if (followed.age) followed.age->apply(finding);
  followed.last_seen = report.now.steady;
  followed.gone_since = finding.gone_since;
  entry.end = std::max(entry.start, report.now.wall);
  if (says_more(finding, entry)) {
    take_description(entry, finding, report);
    followed.changed = true;
  }
  followed.changed |= std::exchange(entry.since, finding.since) != finding.since;
  followed.changed |= std::exchange(entry.blamed, is_blamed_on_node(finding)) != is_blamed_on_node(finding);
  if (!finding.gone_since) followed.changed |= add_jobs(entry, report);
  finding.jobs = entry.jobs;
  if (entry.id == 0 &&
      (entry.peer.empty() || spend(peers_calm_from_, report.now.steady, kPeerEntryCost, kPeerEntryCredit))) {
    save(followed);
  }
}

void TimelineRecorder::note_omitted(std::size_t count, Moment now) {
  TimelineEntry entry{.code = std::string(kFindingsOmitted),
                      .start = now.wall,
                      .end = now.wall,
                      .severity = Severity::Warning};
  const auto [place, is_new] = followed_.try_emplace(key_of(entry));
  Followed& followed = place->second;
  if (is_new || followed.entry.state != EntryState::Ongoing) {
    begin(followed, std::move(entry), now);
    followed.entry.summary =
        fmt::format("{} findings about peers, and perhaps more, were too many to keep.", count);
    save(followed);
  }
  followed.last_seen = now.steady;
}

void TimelineRecorder::save(Followed& followed) {
  if (followed.baseline) samples_.update_counters(followed.entry, *followed.baseline);
  followed.entry.id = store_.put(followed.entry);
  followed.changed = false;
}

void TimelineRecorder::settle(Followed& followed, const Report& report) {
  TimelineEntry& entry = followed.entry;
  if (followed.settled) return;
  if (entry.state == EntryState::Ongoing && followed.last_seen != report.now.steady) {
    entry.state = EntryState::Ended;
    entry.end = std::max(entry.start, followed.gone_since.value_or(report.now.wall));
    entry.since.reset();
    followed.changed = true;
  }
  if (entry.kind == EntryKind::Event) followed.changed |= add_jobs(entry, report);
  followed.settled = entry.state == EntryState::Ended && report.now.steady - followed.last_seen > kCounterLag;
  if ((followed.changed || followed.settled) && (entry.id != 0 || entry.kind == EntryKind::Event))
    save(followed);
}

void TimelineRecorder::give_up_on_interrupted(const Report& report) {
  for (auto place = interrupted_.begin(); place != interrupted_.end();) {
    const auto current = place++;
    TimelineEntry& entry = current->second;
    if (report.now.steady - restored_ < kTimeToFindAgain && !shows_recovery(report, entry)) continue;
    entry.since.reset();
    store_.put(std::move(entry));
    interrupted_.erase(current);
  }
}

void TimelineRecorder::record(Report& report) {
  samples_.add(report);
  for (TimelineEntry& event : events_.news_in(report)) {
    event.state = EntryState::Ended;
    Followed& followed = followed_[key_of(event)];
    begin(followed, std::move(event), report.now);
  }
  for (Finding& finding : report.findings) note_finding(finding, report);
  const auto omitted = std::ranges::count_if(followed_, [&](const auto& each) {
    const Followed& followed = each.second;
    return followed.entry.id == 0 && !followed.entry.peer.empty() &&
           followed.last_seen == report.now.steady && followed.entry.severity != Severity::Info;
  });
  if (omitted > 0) note_omitted(static_cast<std::size_t>(omitted), report.now);
  for (auto& [key, followed] : followed_) settle(followed, report);
  std::erase_if(followed_, [&](const auto& each) {
    const Followed& followed = each.second;
    return followed.settled && (followed.entry.id == 0 || followed.calm_from < report.now.steady);
  });
  give_up_on_interrupted(report);
}

std::vector<Finding> TimelineRecorder::interrupted_faults() const {
  std::vector<Finding> faults;
  for (const auto& [key, entry] : interrupted_) {
    const auto code = code_named(entry.code);
    if (code && entry.severity != Severity::Info)
      faults.push_back({.code = *code, .device = entry.device, .port = entry.port, .peer = entry.peer});
  }
  return faults;
}

void TimelineRecorder::stop(WallTime now) {
  for (auto& [key, followed] : followed_) {
    TimelineEntry& entry = followed.entry;
    if (entry.id == 0 || followed.settled) continue;
    if (entry.state == EntryState::Ongoing) {
      entry.state = followed.gone_since ? EntryState::Ended : EntryState::Interrupted;
      entry.end = std::max(entry.start, followed.gone_since.value_or(now));
      if (followed.gone_since) entry.since.reset();
    }
    save(followed);
  }
}

}  // namespace rdmawatch
