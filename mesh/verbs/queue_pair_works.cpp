#include "mesh/verbs/queue_pair_works.h"

#include <fmt/format.h>

#include <cerrno>
#include <utility>

#include "model/node_snapshot.h"

namespace rdmawatch {
namespace {

constexpr long kMaxWaitingOpens = 1024;
// The kernel gives a neighbour one second. Hung firmware gives the same errno, but only after a minute.
constexpr Duration kLongestNeighbourWait = 20s;

// Apart from opening, which can wait for a removal that in turn waits for us to close.
std::string closing_lane(const std::string& device) { return "close " + device; }

bool means_unresolved(int code, Duration took) {
  return code == ENETUNREACH || code == EHOSTUNREACH || (code == ETIMEDOUT && took < kLongestNeighbourWait);
}

}  // namespace

Result<std::shared_ptr<VerbsDevice>> QueuePairWorks::device_for(DeviceLane& lane, const std::string& name,
                                                                const Workers::Handle& workers) {
  auto device = lane.device.lock();
  if (device && device->present() && current_name(*device->context().device) == name) return device;
  device.reset();
  auto opened = VerbsDevice::open(name);
  if (!opened) return opened.error();
  device = workers.destroyed_in(closing_lane(name), std::move(*opened));
  lane.device = device;
  return device;
}

bool QueuePairWorks::open(QueuePairId id, const PortChoice& port, QueuePairRole role,
                          std::weak_ptr<void> wanted, Opened opened) {
  auto& lane = devices_[port.device];
  if (!lane) lane = std::make_shared<DeviceLane>();
  if (lane.use_count() > kMaxWaitingOpens) return false;

  const auto create = [id, port, role, lane,
                       workers = workers_.handle()]() -> Result<std::shared_ptr<VerbsQueuePair>> {
    auto device = device_for(*lane, port.device, workers);
    if (!device) return device.error().within(port.device);
    auto created = VerbsQueuePair::create(std::move(*device), id, port, role);
    if (!created) return created.error().within(port_name(port.device, port.port));
    return workers.destroyed_in(closing_lane(port.device), std::move(*created));
  };
  workers_.run("open " + port.device, [create, wanted = std::move(wanted), opened = std::move(opened)] {
    if (wanted.expired()) return Action();
    return Action([opened, outcome = create()] { opened(outcome); });
  });
  return true;
}

void QueuePairWorks::connect(const std::shared_ptr<VerbsQueuePair>& queue_pair, const Endpoint& remote,
                             const Route& route, Connected connected) {
  const LocalAddress& local = queue_pair->address();
  const bool roce = local.link_layer == LinkLayer::Ethernet;
  std::string name = fmt::format("connect {}", fmt::ptr(queue_pair->device().get()));
  if (roce) name += fmt::format(" {} {} {}", local.port, local.gid.index, remote.gid.text());

  std::erase_if(destinations_, [](const auto& entry) { return entry.second.use_count() == 1; });
  auto& lane = destinations_[name];
  if (!lane) lane = std::make_shared<DestinationLane>();

  const auto attempt = [lane, roce, remote, route, asked_at = std::chrono::steady_clock::now()](
                           VerbsQueuePair& ours) -> std::optional<QueuePairFailed> {
    // Those who waited behind a look-up share its answer, instead of taking a second each.
    if (lane->unresolved_at > asked_at) return QueuePairFailed{.unresolved = true, .error = lane->error};
    const Instant began = std::chrono::steady_clock::now();
    const Status outcome = ours.connect(remote, route);
    if (outcome) return std::nullopt;
    const Instant ended = std::chrono::steady_clock::now();
    const bool unresolved = roce && means_unresolved(outcome.error().code, ended - began);
    if (unresolved) *lane = {.unresolved_at = ended, .error = outcome.error()};
    return QueuePairFailed{.unresolved = unresolved, .error = outcome.error()};
  };
  workers_.run(name, [attempt, weak = std::weak_ptr(queue_pair), connected = std::move(connected)] {
    const auto ours = weak.lock();
    if (!ours) return Action();
    return Action([connected, failure = attempt(*ours)] { connected(failure); });
  });
}

}  // namespace rdmawatch
