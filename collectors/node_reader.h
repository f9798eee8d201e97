#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "collectors/device_list.h"
#include "collectors/device_reader.h"
#include "collectors/host_reader.h"
#include "collectors/lane.h"
#include "collectors/read_pool.h"
#include "model/node_snapshot.h"

namespace rdmawatch {

struct PollRequest {
  unsigned polls_in_round = 1;
  bool thorough = false;
};

// Follows the node's devices as they come, go and are renamed, and gathers their readings.
class NodeReader {
 public:
  NodeReader(Source source, DeviceSelection selection);

  void select(DeviceSelection selection);
  // The caller runs these reads. A device whose read has not ended by end_poll() shows its previous reading.
  std::vector<ReadPool::Read> begin_poll(const PollRequest& request);
  // `spent` is any earlier snapshot. It is overwritten whole, which saves allocating all its parts again.
  NodeSnapshot end_poll(NodeSnapshot spent = {});

 private:
  using DeviceLane = Lane<DeviceReader, DeviceReading>;
  using HostLane = Lane<HostReader, HostReading>;

  struct Tracked {
    std::shared_ptr<const DevicePlace> place;  // shared with its read, which may outlast it
    std::string id;
    std::shared_ptr<DeviceLane> lane;
    bool thorough_owed = false;
    int polls_missed = 0;
    bool from_the_start = false;
  };

  void track_listed_devices();
  std::vector<ReadPool::Read> start_reads(const Turn& turn, Instant now);
  void add_host(NodeSnapshot& snapshot, const HostLane::Latest& latest) const;
  std::optional<Duration> stall_of(Tracked& tracked, const DeviceLane::Latest& latest, Instant now) const;
  void add_devices(NodeSnapshot& snapshot);

  Source source_;
  DeviceSelection selection_;
  bool selection_changed_ = false;
  DeviceList list_;
  std::vector<Tracked> devices_;
  std::vector<Tracked> departed_;
  std::shared_ptr<HostLane> host_;
  bool host_owed_ = true;
  std::uint64_t polls_ = 0;
};

}  // namespace rdmawatch
