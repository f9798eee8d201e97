#include "mesh/control/sockets.h"

#include <fmt/format.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <memory>
#include <string_view>

namespace rdmawatch {
namespace {

// A host that loses power closes nothing. Two minutes of silence end its connections.
constexpr int kKeepAliveIdleSeconds = 60;
constexpr int kKeepAliveIntervalSeconds = 10;
constexpr int kKeepAliveTries = 6;

void set_socket_option(const Descriptor& socket, int level, int name, int value) {
  setsockopt(socket.get(), level, name, &value, sizeof(value));
}

void tune_connection(const Descriptor& socket) {
  set_socket_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
  set_socket_option(socket, SOL_SOCKET, SO_KEEPALIVE, 1);
  set_socket_option(socket, IPPROTO_TCP, TCP_KEEPIDLE, kKeepAliveIdleSeconds);
  set_socket_option(socket, IPPROTO_TCP, TCP_KEEPINTVL, kKeepAliveIntervalSeconds);
  set_socket_option(socket, IPPROTO_TCP, TCP_KEEPCNT, kKeepAliveTries);
}

Descriptor stream_socket_for(const SocketAddress& address) {
  return Descriptor(socket(address.storage.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
}

bool is_loopback_address(std::string_view address) { return address.starts_with("127.") || address == "::1"; }

Result<Descriptor> listen_on_one(const std::string& address, std::uint16_t port, const std::string& shown) {
  const std::string action = "cannot listen for mesh peers on " + with_port(shown, port);
  const auto local = SocketAddress::parse(address, port);
  if (!local) return Error{action + ": it is no IP address", EINVAL};
  Descriptor listener = stream_socket_for(*local);
  if (!listener) return Error::from_errno(action, errno);
  set_socket_option(listener, SOL_SOCKET, SO_REUSEADDR, 1);
  if (local->storage.ss_family == AF_INET6) set_socket_option(listener, IPPROTO_IPV6, IPV6_V6ONLY, 0);
  if (bind(listener.get(), local->get(), local->size) != 0 || listen(listener.get(), SOMAXCONN) != 0) {
    return Error::from_errno(action, errno);
  }
  return listener;
}

}  // namespace

std::string with_port(const std::string& address, std::uint16_t port) {
  return address.find(':') == std::string::npos ? fmt::format("{}:{}", address, port)
                                                : fmt::format("[{}]:{}", address, port);
}

std::optional<SocketAddress> SocketAddress::parse(const std::string& address, std::uint16_t port) {
  const addrinfo hints{.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(address.c_str(), std::to_string(port).c_str(), &hints, &found) != 0) return std::nullopt;
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, &freeaddrinfo);
  SocketAddress parsed{.size = found->ai_addrlen};
  std::memcpy(&parsed.storage, found->ai_addr, found->ai_addrlen);
  return parsed;
}

std::string SocketAddress::address() const {
  constexpr std::string_view kMappedPrefix = "::ffff:";
  std::array<char, NI_MAXHOST> buffer{};
  if (getnameinfo(get(), size, buffer.data(), buffer.size(), nullptr, 0, NI_NUMERICHOST) != 0) return {};
  const std::string_view text = buffer.data();
  const bool mapped = text.starts_with(kMappedPrefix) && text.find('.') != std::string_view::npos;
  return std::string(mapped ? text.substr(kMappedPrefix.size()) : text);
}

std::uint16_t SocketAddress::port() const {
  return ntohs(storage.ss_family == AF_INET6 ? reinterpret_cast<const sockaddr_in6*>(get())->sin6_port
                                             : reinterpret_cast<const sockaddr_in*>(get())->sin_port);
}

Result<Descriptor> listen_on(const std::string& address, std::uint16_t port) {
  if (!address.empty()) return listen_on_one(address, port, address);
  auto both = listen_on_one("::", port, "");
  const bool no_ipv6 = !both && (both.error().code == EAFNOSUPPORT || both.error().code == EADDRNOTAVAIL);
  if (no_ipv6) return listen_on_one("0.0.0.0", port, "");
  return both;
}

std::uint16_t local_port(const Descriptor& socket) {
  SocketAddress local;
  return getsockname(socket.get(), local.get(), &local.size) == 0 ? local.port() : 0;
}

Result<Connection> accept_from(const Descriptor& listener) {
  SocketAddress remote;
  Descriptor socket(accept4(listener.get(), remote.get(), &remote.size, SOCK_NONBLOCK | SOCK_CLOEXEC));
  if (!socket) return Error::from_errno("cannot accept a mesh connection", errno);
  tune_connection(socket);
  return Connection{std::move(socket), remote.address()};
}

Result<Descriptor> start_connecting(const std::string& address, std::uint16_t port,
                                    const std::string& source) {
  const std::string action = "cannot connect to " + with_port(address, port);
  const auto remote = SocketAddress::parse(address, port);
  if (!remote) return Error{action + ": it is no IP address", EINVAL};
  Descriptor socket = stream_socket_for(*remote);
  if (!socket) return Error::from_errno(action, errno);
  tune_connection(socket);

  const auto local = source.empty() ? std::nullopt : SocketAddress::parse(source, 0);
  if (local && local->storage.ss_family == remote->storage.ss_family &&
      is_loopback_address(source) == is_loopback_address(address)) {
    set_socket_option(socket, IPPROTO_IP, IP_BIND_ADDRESS_NO_PORT, 1);
    if (bind(socket.get(), local->get(), local->size) != 0) return Error::from_errno(action, errno);
  }
  if (connect(socket.get(), remote->get(), remote->size) != 0 && errno != EINPROGRESS) {
    return Error::from_errno(action, errno);
  }
  return socket;
}

int connect_outcome(const Descriptor& socket) {
  int code = 0;
  socklen_t size = sizeof(code);
  return getsockopt(socket.get(), SOL_SOCKET, SO_ERROR, &code, &size) == 0 ? code : errno;
}

}  // namespace rdmawatch
