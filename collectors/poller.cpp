#include "collectors/poller.h"

#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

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

struct Poller::Threads {
  Threads(const CollectOptions& options, Deliver to)
      : reader(source_of(options, false), options.devices),
        deliver(std::move(to)),
        interval(options.interval) {}

  void run() {
    Instant last_thorough;
    std::unique_lock lock(mutex);
    for (bool first = true; !stopping; first = false) {
      const Instant began = std::chrono::steady_clock::now();
      const bool thorough = first || (refresh_wanted && began >= last_thorough + kThoroughGap);
      if (thorough) {
        refresh_wanted = false;
        last_thorough = began;
      }
      if (selection) reader.select(*std::exchange(selection, std::nullopt));
      const PollRequest request{polls_per_round(interval), thorough, first ? kFirstPatience : kPatience};
      lock.unlock();
      NodeSnapshot snapshot = reader.poll(request);
      const Instant ended = snapshot.taken.steady;
      lock.lock();
      if (stopping) return;
      lock.unlock();
      deliver(std::move(snapshot));
      lock.lock();

      while (!stopping && !selection) {
        Instant next = std::max(began + interval, ended + interval / 2);
        if (refresh_wanted) next = std::min(next, last_thorough + kThoroughGap);
        if (changed.wait_until(lock, next) == std::cv_status::timeout) break;
      }
    }
  }

  template <typename Change>
  void change(const Change& apply) {
    const std::lock_guard lock(mutex);
    apply();
    changed.notify_one();
  }

  NodeReader reader;
  Deliver deliver;
  std::mutex mutex;
  std::condition_variable changed;
  Duration interval;
  std::optional<DeviceSelection> selection;  // a new one, not yet in force
  bool refresh_wanted = false;
  bool stopping = false;
  std::thread thread;
};

Poller::Poller(CollectOptions options, Deliver deliver)  // NOLINT(performance-unnecessary-value-param)
    : threads_(std::make_shared<Threads>(options, std::move(deliver))) {
  threads_->thread = start_quiet_thread("poll", [threads = threads_.get()] { threads->run(); });
}

Poller::~Poller() {
  threads_->change([this] { threads_->stopping = true; });
  threads_->reader.interrupt();
  threads_->thread.join();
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

bool reads_own_sysfs(const std::string& sysfs) { return real_path(sysfs) == "/sys"; }

Result<NodeSnapshot> collect_once(const CollectOptions& options, Duration patience) {
  if (const auto root = list_folder(options.sysfs); !root) return root.error();
  return NodeReader(source_of(options, true), options.devices).poll({.thorough = true, .patience = patience});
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
