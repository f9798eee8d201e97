#include "daemon/http/web_acceptor.h"

#include <sys/eventfd.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <utility>

namespace rdmawatch {

WebAcceptor::Entrance::Entrance(EventLoop& loop, Descriptor listener)
    : socket(std::move(listener)), readiness(loop, socket.get()), pause(loop) {}

WebAcceptor::WebAcceptor(WebSite& site, Audience audience, std::size_t max_sessions)
    : site_(site), audience_(audience), max_sessions_(max_sessions) {}

void WebAcceptor::add(Descriptor listener) {
  keep_spare();
  await_client(entrances_.emplace_back(site_.loop, std::move(listener)));
}

// One client a turn, so that those already here are read in between.
void WebAcceptor::await_client(Entrance& entrance) {
  entrance.readiness.when_readable([this, &entrance] { accept_client(entrance); });
}

void WebAcceptor::accept_client(Entrance& entrance) {
  const auto accept = [&entrance] {
    return ::accept4(entrance.socket.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
  };
  int socket = accept();
  while (socket < 0 && (errno == EMFILE || errno == ENFILE)) {
    if (spare_) {
      spare_ = {};
    } else if (!evict_idlest()) {
      break;
    }
    socket = accept();
  }
  if (socket < 0 && errno != EAGAIN && errno != ECONNABORTED) {
    // The client is still queued, so waiting for the socket again would spin.
    return entrance.pause.set(100ms, [this, &entrance] { await_client(entrance); });
  }
  await_client(entrance);
  if (socket < 0) return keep_spare();
  if (sessions_.size() >= max_sessions_) evict_idlest();
  const auto session = sessions_.emplace(sessions_.end(), site_, Descriptor(socket), audience_);
  session->start([this, session] {
    sessions_.erase(session);
    keep_spare();
  });
}

bool WebAcceptor::evict_idlest() {
  if (sessions_.empty()) return false;
  sessions_.erase(std::min_element(
      sessions_.begin(), sessions_.end(),
      [](const auto& left, const auto& right) { return left.last_useful() < right.last_useful(); }));
  return true;
}

void WebAcceptor::keep_spare() {
  if (!spare_) spare_ = Descriptor(::eventfd(0, EFD_CLOEXEC));
}

}  // namespace rdmawatch
