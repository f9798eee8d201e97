#pragma once

#include <sys/socket.h>

#include <cstdint>
#include <optional>
#include <string>

#include "model/descriptor.h"
#include "model/result.h"

// TCP sockets that never block. Addresses are numeric, in their usual spelling.
namespace rdmawatch {

std::string with_port(const std::string& address, std::uint16_t port);  // "[fd00::7]:19684"

struct SocketAddress {
  sockaddr_storage storage{};
  socklen_t size = sizeof(storage);

  static std::optional<SocketAddress> parse(const std::string& address, std::uint16_t port);
  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }
  [[nodiscard]] const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage); }
  // An IPv4 address reads as one, also when it came through an IPv6 socket.
  [[nodiscard]] std::string address() const;
  [[nodiscard]] std::uint16_t port() const;
};

struct Connection {
  Descriptor socket;
  std::string address;  // the other end's
};

// An empty `address` is every IPv4 and IPv6 one.
Result<Descriptor> listen_on(const std::string& address, std::uint16_t port);
std::uint16_t local_port(const Descriptor& socket);
Result<Connection> accept_from(const Descriptor& listener);

// It comes from `source`, if that is an address that can reach the other. Writable when there is an outcome.
Result<Descriptor> start_connecting(const std::string& address, std::uint16_t port,
                                    const std::string& source);
int connect_outcome(const Descriptor& socket);  // an errno

}  // namespace rdmawatch
