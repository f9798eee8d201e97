#include "mesh/verbs/device_events.h"

#include <array>
#include <cerrno>
#include <utility>

#include "mesh/verbs/queue_pair.h"

namespace rdmawatch {
namespace {

BeatStatus beat_status_of(ibv_wc_status status) {
  if (status == IBV_WC_SUCCESS) return BeatStatus::Acknowledged;
  return status == IBV_WC_RETRY_EXC_ERR ? BeatStatus::RetriesExceeded : BeatStatus::Other;
}

bool no_more_events() { return errno == EAGAIN || errno == EINTR; }

}  // namespace

DeviceEvents::DeviceEvents(EventLoop& loop, std::shared_ptr<VerbsDevice> device, Listener listener)
    : device_(std::move(device)),
      listener_(std::move(listener)),
      interrupts_(loop, device_->channel().fd),
      async_events_(loop, device_->context().async_fd) {
  interrupts_.when_readable([this] { take_interrupts(); });
  async_events_.when_readable([this] { take_async_events(); });
}

void DeviceEvents::poll() {
  std::array<ibv_wc, 8> batch;
  int count = 0;
  do {
    count = ibv_poll_cq(&device_->completions(), batch.size(), batch.data());
    for (int index = 0; index < count; ++index) {
      listener_.completed(batch[index].wr_id, beat_status_of(batch[index].status));
    }
  } while (count == static_cast<int>(batch.size()));
}

void DeviceEvents::arm() {
  if (armed_) return;
  armed_ = ibv_req_notify_cq(&device_->completions(), 0) == 0;
  poll();  // what completed before it was armed raises no interrupt
}

void DeviceEvents::take_interrupts() {
  ibv_cq* queue = nullptr;
  void* unused = nullptr;
  if (ibv_get_cq_event(&device_->channel(), &queue, &unused) == 0) {
    ibv_ack_cq_events(queue, 1);
    armed_ = false;
  } else if (!no_more_events()) {
    return Action(listener_.lost)();
  }
  poll();
  if (awaited > 0) arm();
  interrupts_.when_readable([this] { take_interrupts(); });
}

void DeviceEvents::take_async_events() {
  bool port_changed = false;
  bool lost = false;
  ibv_async_event event{};
  while (!lost && ibv_get_async_event(&device_->context(), &event) == 0) {
    switch (event.event_type) {
      case IBV_EVENT_DEVICE_FATAL:
      case IBV_EVENT_CQ_ERR: lost = true; break;
      case IBV_EVENT_QP_FATAL:
      case IBV_EVENT_QP_REQ_ERR:
      case IBV_EVENT_QP_ACCESS_ERR:
        // Destroying a queue pair waits for this event's acknowledgement, so it is still there.
        listener_.queue_pair_broke(VerbsQueuePair::id_of(*event.element.qp), event.event_type);
        break;
      case IBV_EVENT_PORT_ACTIVE:
      case IBV_EVENT_PORT_ERR:
      case IBV_EVENT_LID_CHANGE:
      case IBV_EVENT_PKEY_CHANGE:
      case IBV_EVENT_SM_CHANGE:
      case IBV_EVENT_CLIENT_REREGISTER:
      case IBV_EVENT_GID_CHANGE: port_changed = true; break;
      default: break;
    }
    ibv_ack_async_event(&event);
  }
  if (lost || !no_more_events()) return Action(listener_.lost)();
  async_events_.when_readable([this] { take_async_events(); });
  if (port_changed) listener_.port_changed();
}

}  // namespace rdmawatch
