#include "mesh/control/dialler.h"

#include <cerrno>
#include <utility>

namespace rdmawatch {

Dialler::Dialler(EventLoop& loop, Target target, Done done)
    : loop_(loop), target_(std::move(target)), done_(std::move(done)), alarm_(loop) {
  constexpr std::size_t kMaxAddresses = 4;
  if (target_.addresses.size() > kMaxAddresses) target_.addresses.resize(kMaxAddresses);
  try_next();
}

void Dialler::try_next() {
  while (tried_ < target_.addresses.size()) {
    const auto left = static_cast<int>(target_.addresses.size() - tried_);
    auto socket = start_connecting(target_.addresses[tried_++], target_.port, target_.source);
    if (!socket) {
      error_ = socket.error();
      continue;
    }
    socket_ = std::move(*socket);
    readiness_.emplace(loop_, socket_.get()).when_writable([this] { settle(connect_outcome(socket_)); });
    return alarm_.set((target_.deadline - std::chrono::steady_clock::now()) / left,
                      [this] { settle(ETIMEDOUT); });
  }
  alarm_.set(0s, [done = done_, error = error_] { done(error); });
}

void Dialler::settle(int code) {
  alarm_.cancel();
  readiness_.reset();
  Connection connection{std::move(socket_), target_.addresses[tried_ - 1]};
  if (code == 0) return std::exchange(done_, nullptr)(std::move(connection));
  error_ = Error::from_errno("cannot connect to " + with_port(connection.address, target_.port), code);
  try_next();
}

}  // namespace rdmawatch
