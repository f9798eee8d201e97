#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "model/node_snapshot.h"
#include "model/policy.h"
#include "model/result.h"

namespace rdmawatch {

struct CollectOptions {
  // With any other tree than /sys, that tree is the only source: no verbs, netlink or ioctl.
  std::string sysfs = "/sys";
  std::string procfs = "/proc";
  DeviceSelection devices;
  Duration interval = 1s;
};

bool reads_own_sysfs(const std::string& sysfs);

// Reads the node again and again on threads of its own. A device that hangs delays no other.
class Poller {
 public:
  // Called on one of the poller's threads, once a poll, and never after the destructor returns.
  using Deliver = std::function<void(NodeSnapshot)>;

  Poller(CollectOptions options, Deliver deliver);
  ~Poller();  // does not wait for a read that hangs
  Poller(const Poller&) = delete;
  Poller& operator=(const Poller&) = delete;

  void reconfigure(DeviceSelection devices, Duration interval);
  // Polls soon, the slowly changing values too: for when a port has signalled a change.
  void refresh();
  // Takes back a snapshot that is no longer needed, so that the next poll can use its memory.
  void give_back(NodeSnapshot spent);

 private:
  struct Threads;
  std::shared_ptr<Threads> threads_;
};

// One full reading, with the caller's own locked-memory limit. A device that takes longer than `patience` is
// marked as stalled. Fails only when the sysfs root itself cannot be read.
Result<NodeSnapshot> collect_once(const CollectOptions& options, Duration patience);

// Asks the kernel about every queue pair, which is slow with thousands: keep it off the event loop.
std::vector<QueuePairOwner> queue_pair_owners(const CollectOptions& options, const std::string& device);

}  // namespace rdmawatch
