#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/descriptor.h"
#include "model/result.h"
#include "model/time.h"

// Every descriptor from here is non-blocking.
namespace rdmawatch {

struct HostAndPort {
  std::string host;  // without brackets; may be empty
  std::optional<std::uint16_t> port;
};

// "host", "host:80", ":80", "[::1]" or "[::1]:80".
std::optional<HostAndPort> parse_host_and_port(std::string_view text);
// The same, but the port is needed.
Result<HostAndPort> parse_listen_address(const std::string& address);

struct WebListener {
  Descriptor socket;
  std::string address;  // with the port that it got
};

// One listener for each address of the host; with no host, one for IPv6 and IPv4 together.
Result<std::vector<WebListener>> listen_on_tcp(const std::string& address);
// Replaces a socket file that no one listens on. EADDRINUSE: someone does.
Result<Descriptor> listen_on_path(const std::string& path);

// These two block, so they are not for the loop's thread.
Result<Descriptor> connect_within(Duration patience, const std::string& host, std::uint16_t port);
bool await_socket(int socket, bool writable, Instant deadline);

}  // namespace rdmawatch
