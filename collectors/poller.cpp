#include "collectors/poller.h"

#include <array>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include "collectors/hand_over_timer.h"
#include "collectors/node_reader.h"
#include "collectors/rdma_netlink.h"
#include "model/text.h"

namespace rdmawatch {
namespace {

constexpr Duration kFirstPatience = 2s;
constexpr Duration kPatience = 200ms;
// A thorough poll reads whole P_Key tables, so a storm of port events must not cause one each.
constexpr Duration kThoroughGap = 1s;

Source source_of(const CollectOptions& options, bool one_shot) {
  const bool live = reads_own_sysfs(options.sysfs);
  // This machine's uptime and limits say nothing of the node that another tree describes.
  const bool foreign_procfs = !live && real_path(options.procfs) == "/proc";
  return {options.sysfs, foreign_procfs ? "" : options.procfs, live, one_shot};
}

}  // namespace

// Two threads, of which one leads: it waits for each poll, and while polls are quick it does their reads
// itself, which saves two wake-ups of other threads a poll. If those reads take long, the other thread
// takes the lead.
struct Poller::Threads {
  Threads(const CollectOptions& options, Deliver to)
      : reader(source_of(options, false), options.devices),
        deliver(std::move(to)),
        interval(options.interval) {}

  void serve(bool leading) {
    while (leading ? lead() : stand_by()) leading = !leading;
    change([this] { --running; });
  }

  // Both of these give true when the roles swap, and false at the end.
  bool lead() {
    while (const auto request = await_poll()) {
      auto reads = reader.begin_poll(*request);
      if (quick && !request->thorough && one_stands_by.exchange(false)) {
        alarm.set(ReadPool::kHandOver);
        if (!pool.run_here(std::move(reads))) return true;
        alarm.cancel();
        one_stands_by = true;
      } else {
        pool.run(std::move(reads), ended ? kPatience : kFirstPatience);
      }
      end_poll();
    }
    alarm.set(1ms);  // so that the other sees the end too
    return false;
  }

  bool stand_by() {
    one_stands_by = static_cast<bool>(alarm);
    while (!stopping && alarm.wait()) {
      if (!pool.take_over(kPatience)) continue;
      alarm.cancel();
      end_poll();
      return true;
    }
    return false;
  }

  std::optional<PollRequest> await_poll() {
    std::unique_lock lock(mutex);
    while (ended && !stopping && !selection) {
      Instant next = std::max(began + interval, *ended + interval / 2);
      if (refresh_wanted) next = std::min(next, last_thorough + kThoroughGap);
      if (changed.wait_until(lock, next) == std::cv_status::timeout) break;
    }
    if (stopping) return std::nullopt;
    began = std::chrono::steady_clock::now();
    const bool thorough = !ended || (refresh_wanted && began >= last_thorough + kThoroughGap);
    if (thorough) {
      refresh_wanted = false;
      last_thorough = began;
    }
    if (selection) reader.select(*std::exchange(selection, std::nullopt));
    return PollRequest{polls_per_round(interval), thorough};
  }

  void end_poll() {
    NodeSnapshot snapshot = reader.end_poll(swap_spent({}));
    ended = snapshot.taken.steady;
    quick = *ended - began < ReadPool::kHandOver / 2;
    const std::lock_guard lock(delivering);
    if (!stopping) deliver(std::move(snapshot));
  }

  NodeSnapshot swap_spent(NodeSnapshot other) {
    const std::lock_guard lock(mutex);
    return std::exchange(spent, std::move(other));
  }

  template <typename Change>
  void change(const Change& apply) {
    const std::lock_guard lock(mutex);
    apply();
    changed.notify_all();
  }

  // The leader's own.
  NodeReader reader;
  Deliver deliver;
  Instant began;
  std::optional<Instant> ended;
  Instant last_thorough;
  bool quick = false;

  ReadPool pool;
  HandOverTimer alarm;
  std::atomic<bool> one_stands_by = false;
  std::atomic<bool> stopping = false;
  std::mutex delivering;

  std::mutex mutex;
  std::condition_variable changed;
  Duration interval;
  std::optional<DeviceSelection> selection;  // a new one, not yet in force
  bool refresh_wanted = false;
  NodeSnapshot spent;
  int running = 2;

  std::array<std::thread, 2> pair;
};

Poller::Poller(CollectOptions options, Deliver deliver)  // NOLINT(performance-unnecessary-value-param)
    : threads_(std::make_shared<Threads>(options, std::move(deliver))) {
  threads_->pair = {start_quiet_thread("poll", [threads = threads_] { threads->serve(true); }),
                    start_quiet_thread("poll", [threads = threads_] { threads->serve(false); })};
}

Poller::~Poller() {
  Threads& threads = *threads_;
  threads.change([&threads] {
    const std::lock_guard lock(threads.delivering);
    threads.stopping = true;
  });
  threads.pool.interrupt();
  std::unique_lock lock(threads.mutex);
  const bool ended =
      threads.changed.wait_for(lock, ReadPool::kWaitAtExit, [&threads] { return threads.running == 0; });
  lock.unlock();
  for (std::thread& thread : threads.pair) ended ? thread.join() : thread.detach();
}

void Poller::reconfigure(DeviceSelection devices, Duration interval) {
  threads_->change([&] {
    threads_->selection = std::move(devices);
    threads_->interval = interval;
  });
}

void Poller::refresh() {
  threads_->change([this] { threads_->refresh_wanted = true; });
}

void Poller::give_back(NodeSnapshot spent) { threads_->swap_spent(std::move(spent)); }

bool reads_own_sysfs(const std::string& sysfs) { return real_path(sysfs) == "/sys"; }

Result<NodeSnapshot> collect_once(const CollectOptions& options, Duration patience) {
  if (const auto root = list_folder(options.sysfs); !root) return root.error();
  NodeReader reader(source_of(options, true), options.devices);
  ReadPool pool;
  pool.run(reader.begin_poll({.thorough = true}), patience);
  return reader.end_poll();
}

std::vector<QueuePairOwner> queue_pair_owners(const CollectOptions& options, const std::string& device) {
  const Source source = source_of(options, true);
  if (!source.live || !options.devices.reads(device)) return {};
  RdmaNetlink netlink;
  netlink.set_device(device);
  const auto counts = netlink.count_queue_pairs();
  if (!counts) return {};
  std::vector<QueuePairOwner> owners;
  for (const auto& [owner, count] : *counts) {
    const auto [port, pid] = owner;
    const auto name = read_line(source.procfs + '/' + std::to_string(pid) + "/comm");
    owners.push_back({device, port, pid, name.value_or(""), count});
  }
  return owners;
}

}  // namespace rdmawatch
