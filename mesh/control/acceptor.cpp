#include "mesh/control/acceptor.h"

#include <spdlog/spdlog.h>

#include <cerrno>
#include <utility>

namespace rdmawatch {

Acceptor::Acceptor(EventLoop& loop, Descriptor listener, Accepted accepted)
    : listener_(std::move(listener)),
      port_(local_port(listener_)),
      accepted_(std::move(accepted)),
      readiness_(loop, listener_.get()),
      retry_(loop) {
  await_connections();
}

void Acceptor::await_connections() {
  readiness_.when_readable([this] { accept_some(); });
}

void Acceptor::accept_some() {
  // Few at a time, so that in a flood a real peer's handshake gets turns before it is the oldest.
  constexpr int kPerTurn = 4;
  for (int count = 0; count < kPerTurn; ++count) {
    auto connection = accept_from(listener_);
    if (connection) {
      accepted_(std::move(*connection));
      continue;
    }
    const int code = connection.error().code;
    if (code == EAGAIN || code == EINTR || code == ECONNABORTED) break;
    // Out of descriptors or memory. The connection stays in the kernel's queue, so waiting for it would spin.
    if (const Instant now = std::chrono::steady_clock::now(); now >= next_complaint_) {
      spdlog::warn("{}", connection.error().message);
      next_complaint_ = now + 1min;
    }
    return retry_.set(100ms, [this] { await_connections(); });
  }
  await_connections();
}

}  // namespace rdmawatch
