#include "mesh/verbs/verbs_transport.h"

#include <fmt/format.h>

#include <cerrno>
#include <map>
#include <unordered_map>
#include <utility>
#include <vector>

#include "mesh/verbs/device_events.h"
#include "mesh/verbs/queue_pair_works.h"

namespace rdmawatch {

class VerbsTransport::Core : public std::enable_shared_from_this<Core> {
 public:
  Core(EventLoop& loop, TransportSink deliver, Action port_changed)
      : loop_(loop),
        deliver_(std::move(deliver)),
        port_changed_(std::move(port_changed)),
        works_(loop),
        rounds_(loop) {}

  void open(QueuePairId id, const PortChoice& port, QueuePairRole role) {
    auto& entry = entries_[id] = std::make_shared<Entry>(Entry{.role = role});
    if (!works_.open(id, port, role, entry, [this, id](const auto& outcome) { opened(id, outcome); })) {
      fail({.id = id, .error = {fmt::format("{}: the device does not answer", port.device), EBUSY}});
    }
  }

  void connect(QueuePairId id, const Endpoint& remote, const Route& route) {
    Entry* const entry = find(id);
    if (entry == nullptr || entry->stage == Stage::Failed) return;
    if (entry->stage != Stage::Open) return fail({.id = id, .error = {"the queue pair is not open", EINVAL}});
    entry->stage = Stage::Connecting;
    works_.connect(entry->queue_pair, remote, route,
                   [this, id](std::optional<QueuePairFailed> failure) { connected(id, std::move(failure)); });
  }

  void post(QueuePairId id, std::uint64_t sequence, BeatSize size) {
    Entry* const entry = find(id);
    if (entry == nullptr) return;
    const bool ready =
        entry->role == QueuePairRole::Requester && entry->stage == Stage::Connected && entry->beat == 0;
    const Instant posted_at = now();
    if (!ready || !entry->queue_pair->write(sequence, size)) {
      return emit(BeatCompleted{.id = id, .sequence = sequence, .status = BeatStatus::Other});
    }
    entry->beat = sequence;
    entry->posted_at = posted_at;
    DeviceEvents& events = *entry->device->events;
    ++events.awaited;

    // On hardware the answer takes microseconds, and an interrupt would time the scheduler instead.
    if (entry->missed_spins < kSpinTries || entry->missed_spins % kBeatsPerSpinRetry == 0) {
      do {
        events.poll();
      } while (entry->beat != 0 && now() - posted_at < kSpin);
    }
    entry->missed_spins = entry->beat == 0 ? 0 : entry->missed_spins + 1;
    if (entry->beat != 0) events.arm();
  }

  [[nodiscard]] std::uint64_t last_received(QueuePairId id) const {
    const Entry* const entry = find(id);
    if (entry == nullptr) return 0;
    return entry->queue_pair ? entry->queue_pair->last_received() : entry->received_before_failure;
  }

  void close(QueuePairId id) {
    if (Entry* const entry = find(id)) release(*entry);
    entries_.erase(id);
  }

 private:
  static constexpr Duration kSpin = 30us;
  // Where spinning catches nothing, as on Soft-RoCE, it is tried only now and then.
  static constexpr unsigned kSpinTries = 3;
  static constexpr unsigned kBeatsPerSpinRetry = 16;
  static constexpr Duration kRoundInterval = 500ms;
  // So that replacing a device's only queue pair does not open the device again.
  static constexpr Duration kDeviceLinger = 30s;

  enum class Stage : std::uint8_t { Opening, Open, Connecting, Connected, Spent, Failed };

  struct OpenDevice {
    std::unique_ptr<DeviceEvents> events;
    int queue_pairs = 0;
    Instant last_used;
  };

  struct Entry {
    QueuePairRole role = QueuePairRole::Requester;
    Stage stage = Stage::Opening;
    std::shared_ptr<VerbsQueuePair> queue_pair;
    OpenDevice* device = nullptr;
    std::uint64_t beat = 0;  // under way
    Instant posted_at;
    unsigned missed_spins = 0;
    std::uint64_t received_before_failure = 0;
  };

  static Instant now() { return std::chrono::steady_clock::now(); }

  [[nodiscard]] Entry* find(QueuePairId id) const {
    const auto found = entries_.find(id);
    return found == entries_.end() ? nullptr : found->second.get();
  }

  void opened(QueuePairId id, const Result<std::shared_ptr<VerbsQueuePair>>& outcome) {
    Entry* const entry = find(id);
    if (entry == nullptr || entry->stage != Stage::Opening) return;
    if (!outcome) return fail({.id = id, .error = outcome.error()});
    if (!(*outcome)->device()->present()) return fail(device_gone(id));
    entry->stage = Stage::Open;
    entry->queue_pair = *outcome;
    entry->device = &watch(entry->queue_pair->device());
    ++entry->device->queue_pairs;
    emit(QueuePairOpened{.id = id, .endpoint = entry->queue_pair->endpoint()});
  }

  void connected(QueuePairId id, std::optional<QueuePairFailed> failure) {
    Entry* const entry = find(id);
    if (entry == nullptr || entry->stage != Stage::Connecting) return;
    if (failure) {
      failure->id = id;
      return fail(std::move(*failure));
    }
    entry->stage = Stage::Connected;
    emit(QueuePairConnected{.id = id});
  }

  void completed(QueuePairId id, BeatStatus status) {
    Entry* const entry = find(id);
    if (entry == nullptr || entry->beat == 0) return;
    --entry->device->events->awaited;
    if (status != BeatStatus::Acknowledged) entry->stage = Stage::Spent;
    emit(BeatCompleted{id, std::exchange(entry->beat, 0), status, now() - entry->posted_at});
  }

  // A requester's trouble shows in its completion, which says more.
  void broke(QueuePairId id, ibv_event_type event) {
    const Entry* const entry = find(id);
    if (entry == nullptr || entry->role != QueuePairRole::Responder || entry->stage == Stage::Failed) return;
    fail({.id = id, .error = {fmt::format("the queue pair broke: {}", ibv_event_type_str(event)), EIO}});
  }

  static QueuePairFailed device_gone(QueuePairId id) {
    return {.id = id, .error = {"the device went away", ENODEV}};
  }

  void fail(QueuePairFailed failure) {
    Entry& entry = *find(failure.id);
    release(entry);
    entry.stage = Stage::Failed;
    emit(std::move(failure));
  }

  static void release(Entry& entry) {
    if (!entry.queue_pair) return;
    entry.received_before_failure = entry.queue_pair->last_received();
    if (std::exchange(entry.beat, 0) != 0) --entry.device->events->awaited;
    --entry.device->queue_pairs;
    entry.device->last_used = now();
    entry.device = nullptr;
    entry.queue_pair.reset();
  }

  OpenDevice& watch(const std::shared_ptr<VerbsDevice>& device) {
    OpenDevice& open = devices_[device.get()];
    if (open.events) return open;
    open.events = std::make_unique<DeviceEvents>(
        loop_, device,
        DeviceEvents::Listener{
            .completed = [this](QueuePairId id, BeatStatus status) { completed(id, status); },
            .queue_pair_broke = [this](QueuePairId id, ibv_event_type event) { broke(id, event); },
            .port_changed = [this] { tell_of_port_change(); },
            .lost = [this, key = device.get()] { lose(key); }});
    if (!rounds_.is_set()) rounds_.set(kRoundInterval, [this] { make_rounds(); });
    return open;
  }

  // Lets go at once, without waiting for close(): the removal of a software device waits for us.
  void lose(VerbsDevice* device) {
    device->mark_lost();
    const OpenDevice* const open = &devices_.at(device);
    for (const auto& [id, entry] : entries_) {
      if (entry->device == open) fail(device_gone(id));
    }
    devices_.erase(device);
    tell_of_port_change();
  }

  void make_rounds() {
    std::erase_if(devices_, [](const auto& each) {
      return each.second.queue_pairs == 0 && now() - each.second.last_used > kDeviceLinger;
    });
    std::vector<VerbsDevice*> removed;
    for (const auto& [device, open] : devices_) {
      if (!device->present()) removed.push_back(device);
    }
    for (VerbsDevice* const device : removed) lose(device);
    if (!devices_.empty()) rounds_.set(kRoundInterval, [this] { make_rounds(); });
  }

  void tell_of_port_change() const {
    if (port_changed_) port_changed_();
  }

  void emit(TransportEvent event) {
    pending_.push_back(std::move(event));
    if (pending_.size() > 1) return;
    run_on(loop_, [weak = weak_from_this()] {
      if (const auto self = weak.lock()) self->deliver_pending();
    });
  }

  void deliver_pending() {
    for (const TransportEvent& event : std::exchange(pending_, {})) {
      if (entries_.contains(std::visit([](const auto& each) { return each.id; }, event))) deliver_(event);
    }
  }

  EventLoop& loop_;
  TransportSink deliver_;
  Action port_changed_;
  QueuePairWorks works_;
  Alarm rounds_;
  std::map<VerbsDevice*, OpenDevice> devices_;
  std::unordered_map<QueuePairId, std::shared_ptr<Entry>> entries_;
  std::vector<TransportEvent> pending_;
};

VerbsTransport::VerbsTransport(EventLoop& loop, TransportSink deliver, Action port_changed)
    : core_(std::make_shared<Core>(loop, std::move(deliver), std::move(port_changed))) {}

VerbsTransport::~VerbsTransport() = default;

void VerbsTransport::open(QueuePairId id, const PortChoice& port, QueuePairRole role) {
  core_->open(id, port, role);
}

void VerbsTransport::connect(QueuePairId id, const Endpoint& remote, const Route& route) {
  core_->connect(id, remote, route);
}

void VerbsTransport::post(QueuePairId id, std::uint64_t sequence, BeatSize size) {
  core_->post(id, sequence, size);
}

std::uint64_t VerbsTransport::last_received(QueuePairId id) const { return core_->last_received(id); }

void VerbsTransport::close(QueuePairId id) { core_->close(id); }

}  // namespace rdmawatch
