#include "collectors/node_reader.h"

#include <algorithm>

#include "model/prefetch.h"
#include "model/text.h"

namespace rdmawatch {
namespace {

constexpr Duration kShortestStall = 1s;
constexpr std::size_t kDepartedRemembered = 32;

CollectorStatus collector_status(const char* name, const std::string& device, Duration took,
                                 const Status& status) {
  return {name, device, static_cast<bool>(status), took, status ? "" : status.error().message};
}

Error stall_error(Duration length) { return {"a read has not returned for " + format_duration(length)}; }

Status port_states_known(const DeviceSnapshot& device) {
  for (const PortSnapshot& port : device.ports) {
    if (!port.state) return Error{"cannot read the state of " + port_name(device.name, port.number)};
  }
  return {};
}

}  // namespace

NodeReader::NodeReader(Source source, DeviceSelection selection)
    : source_(std::move(source)),
      selection_(std::move(selection)),
      list_(source_),
      host_(std::make_shared<HostLane>(source_)) {}

void NodeReader::select(DeviceSelection selection) {
  selection_ = std::move(selection);
  selection_changed_ = true;
}

void NodeReader::track_listed_devices() {
  const std::vector<DevicePlace>& places = list_.selected();
  std::vector<Tracked> earlier = std::exchange(devices_, std::vector<Tracked>(places.size()));
  // The best matches first, so that devices which swap names, or share a mark, are not confused.
  for (int wanted = kBestLikeness; wanted > 0; --wanted) {
    for (std::size_t index = 0; index < places.size(); ++index) {
      for (std::vector<Tracked>* list : {&earlier, &departed_}) {
        if (devices_[index].lane) break;
        const auto match = std::ranges::find_if(
            *list, [&](const Tracked& each) { return likeness(*each.place, places[index]) == wanted; });
        if (match == list->end()) continue;
        devices_[index] = std::move(*match);
        list->erase(match);
      }
    }
  }
  for (Tracked& gone : earlier) {
    if (gone.lane->busy()) continue;  // its thread lets go of it when the read returns
    gone.lane->put_away();
    gone.from_the_start = false;
    departed_.push_back(std::move(gone));
    if (departed_.size() > kDepartedRemembered) departed_.erase(departed_.begin());
  }
  for (std::size_t index = 0; index < places.size(); ++index) {
    Tracked& tracked = devices_[index];
    tracked.place = std::make_shared<const DevicePlace>(places[index]);
    if (tracked.lane) continue;
    std::string id = device_id(*tracked.place, places);
    while (std::ranges::find(devices_, id, &Tracked::id) != devices_.end()) id += '+';
    std::erase_if(departed_, [&id](const Tracked& each) { return each.id == id; });
    tracked.id = std::move(id);
    tracked.lane = std::make_shared<DeviceLane>(source_);
    tracked.from_the_start = polls_ == 0;
  }
}

std::vector<ReadPool::Read> NodeReader::start_reads(const Turn& turn, Instant now) {
  std::vector<ReadPool::Read> reads;
  for (Tracked& tracked : devices_) {
    tracked.thorough_owed = tracked.thorough_owed || turn.thorough;
    if (tracked.lane->busy()) continue;
    tracked.polls_missed = 0;
    const bool thorough = std::exchange(tracked.thorough_owed, false);
    reads.push_back(tracked.lane->start(now, [place = tracked.place, round = turn.round, thorough](
                                                 DeviceReader& reader, const auto& publish) {
      reader.read(*place, round, thorough);
      publish();
      if (!reader.verbs_due()) return;
      reader.read_verbs();
      publish();
    }));
  }

  host_owed_ = host_owed_ || turn.due(0, kSettingsRounds);
  if (!host_owed_ || host_->busy()) return reads;
  host_owed_ = false;
  std::vector<std::uint64_t> guids;
  guids.reserve(devices_.size());
  for (const Tracked& tracked : devices_) guids.push_back(tracked.place->node_guid);
  reads.insert(reads.begin(), host_->start(now, [guids](HostReader& reader, const auto& publish) {
    reader.read(guids);
    publish();
    reader.read_routing();
    publish();
  }));
  return reads;
}

std::optional<Duration> NodeReader::stall_of(Tracked& tracked, const DeviceLane::Latest& latest,
                                             Instant now) const {
  if (!latest.busy_since) return std::nullopt;
  // A single reading has no later poll to make up for what is unfinished.
  const Instant since =
      source_.one_shot ? *latest.busy_since : std::max(*latest.busy_since, tracked.lane->moving_until());
  const Duration waited = std::max(now - since, Duration::zero());
  // One missed poll proves nothing: this process may have been paused.
  const bool overdue = (++tracked.polls_missed > 1 || source_.one_shot) && waited >= kShortestStall;
  if (overdue || (!latest.reading && tracked.from_the_start)) return waited;
  return std::nullopt;
}

void NodeReader::add_devices(NodeSnapshot& snapshot) {
  snapshot.devices.resize(devices_.size());
  std::size_t shown = 0;
  for (Tracked& tracked : devices_) {
    tracked.lane->with_latest([&](const DeviceLane::Latest& latest) {
      const auto stall = stall_of(tracked, latest, snapshot.taken.steady);
      if (!latest.reading && !stall) return;  // new, and shown once it has been read

      DeviceSnapshot& device = snapshot.devices[shown++];
      if (latest.reading) {
        device = latest.reading->device;
      } else {
        device = {.read_at = *latest.busy_since};
      }
      device.id = tracked.id;
      device.name = printable(tracked.place->name);
      device.stalled_for = stall;
      Status status = stall ? stall_error(*stall) : port_states_known(device);
      if (status && latest.reading) status = latest.reading->ethtool;
      snapshot.collectors.push_back(
          collector_status("device", device.name, stall.value_or(latest.took), status));
    });
  }
  snapshot.devices.resize(shown);
}

void NodeReader::add_host(NodeSnapshot& snapshot, const HostLane::Latest& latest) const {
  HostSnapshot& host = snapshot.host;
  if (latest.reading) {
    host = latest.reading->host;
  } else {
    host = {};
  }
  if (host.uptime) *host.uptime += snapshot.taken.steady - latest.reading->read_at;
  for (const DevicePlace& place : list_.excluded()) {
    host.excluded_devices.push_back(printable(place.name));
    if (!place.pci_function.empty()) host.excluded_addresses.push_back(place.pci_address());
  }
  std::erase_if(host.bare_adapters, [this](const BareAdapter& adapter) {
    const auto is_it = [&adapter](const DevicePlace& place) {
      return place.pci_address() == adapter.address;
    };
    return std::ranges::any_of(list_.selected(), is_it) || std::ranges::any_of(list_.excluded(), is_it);
  });

  const Duration waited = latest.busy_since ? snapshot.taken.steady - *latest.busy_since : Duration();
  const Status status = waited >= kShortestStall ? stall_error(waited) : list_.status();
  snapshot.collectors.push_back(collector_status("host", "", std::max(waited, latest.took), status));
}

std::vector<ReadPool::Read> NodeReader::begin_poll(const PollRequest& request) {
  const Turn turn{polls_, request.polls_in_round, request.thorough};
  if (source_.watch) source_.watch->look();
  const bool look_again = std::exchange(selection_changed_, false) || turn.due(0, kFixtureRounds);
  if (list_.update(selection_, look_again)) {
    track_listed_devices();
    host_owed_ = true;
  }
  ++polls_;
  return start_reads(turn, std::chrono::steady_clock::now());
}

NodeSnapshot NodeReader::end_poll(NodeSnapshot spent) {
  NodeSnapshot snapshot = std::move(spent);
  prefetch_parts(snapshot);
  host_->with_latest([&](const HostLane::Latest& host) {
    snapshot.taken = {std::chrono::steady_clock::now(), std::chrono::system_clock::now()};
    snapshot.collectors.clear();
    add_host(snapshot, host);
    add_devices(snapshot);
    if (!host.reading) return;
    for (DeviceSnapshot& device : snapshot.devices) {
      for (PortSnapshot& port : device.ports) host.reading->routing.describe(port);
    }
  });
  return snapshot;
}

}  // namespace rdmawatch
