#include "daemon/http/web_sockets.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "mesh/members/name_lookup.h"
#include "model/text.h"

namespace rdmawatch {
namespace {

constexpr int kStreamSocket = SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC;

struct TcpEndpoint {
  Descriptor socket;
  std::unique_ptr<addrinfo, void (*)(addrinfo*)> record;
};

std::string with_port(const std::string& address, std::uint16_t port) {
  return address.find(':') == std::string::npos ? fmt::format("{}:{}", address, port)
                                                : fmt::format("[{}]:{}", address, port);
}

void set_socket_option(const Descriptor& socket, int level, int option, int value) {
  ::setsockopt(socket.get(), level, option, &value, sizeof value);
}

// A socket of the right family for a numeric address. Accepted sockets inherit TCP_NODELAY.
Result<TcpEndpoint> open_endpoint(const std::string& address, std::uint16_t port) {
  const addrinfo hints{.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* record = nullptr;
  if (const int outcome = ::getaddrinfo(address.c_str(), std::to_string(port).c_str(), &hints, &record)) {
    return Error{fmt::format("cannot use the address {}: {}", address, ::gai_strerror(outcome))};
  }
  TcpEndpoint endpoint{Descriptor(::socket(record->ai_family, kStreamSocket, 0)), {record, &::freeaddrinfo}};
  if (!endpoint.socket) return Error::from_errno("cannot open a socket", errno);
  set_socket_option(endpoint.socket, IPPROTO_TCP, TCP_NODELAY, 1);
  return endpoint;
}

// Port 0 becomes the port that the kernel chose.
Result<WebListener> listen_on_address(const std::string& address, std::uint16_t& port) {
  auto endpoint = open_endpoint(address, port);
  if (!endpoint) return endpoint.error();
  auto& [socket, record] = *endpoint;
  set_socket_option(socket, SOL_SOCKET, SO_REUSEADDR, 1);
  if (record->ai_family == AF_INET6) set_socket_option(socket, IPPROTO_IPV6, IPV6_V6ONLY, 0);
  sockaddr_in6 bound{};  // the port is in the same place for IPv4
  socklen_t size = sizeof bound;
  if (::bind(socket.get(), record->ai_addr, record->ai_addrlen) != 0 ||
      ::listen(socket.get(), SOMAXCONN) != 0 ||
      ::getsockname(socket.get(), reinterpret_cast<sockaddr*>(&bound), &size) != 0) {
    const int cause = errno;
    return Error::from_errno("cannot listen for HTTP on " + with_port(address, port), cause);
  }
  port = ntohs(bound.sin6_port);
  return WebListener{std::move(socket), with_port(address, port)};
}

Result<Descriptor> connect_to_address(Instant deadline, const std::string& address, std::uint16_t port) {
  auto endpoint = open_endpoint(address, port);
  if (!endpoint) return endpoint.error();
  auto& [socket, record] = *endpoint;
  int cause = ::connect(socket.get(), record->ai_addr, record->ai_addrlen) == 0 ? 0 : errno;
  if (cause == EINPROGRESS) {
    socklen_t size = sizeof cause;
    cause = ETIMEDOUT;
    if (await_socket(socket.get(), true, deadline))
      ::getsockopt(socket.get(), SOL_SOCKET, SO_ERROR, &cause, &size);
  }
  if (cause != 0) return Error::from_errno("cannot connect to " + with_port(address, port), cause);
  return std::move(socket);
}

bool is_abandoned(const sockaddr_un& address) {
  const Descriptor probe(::socket(AF_UNIX, kStreamSocket, 0));
  return ::connect(probe.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 &&
         errno == ECONNREFUSED;
}

}  // namespace

std::optional<HostAndPort> parse_host_and_port(std::string_view text) {
  const bool bracketed = text.starts_with('[');
  const std::size_t end = text.find(bracketed ? ']' : ':');
  if (bracketed && end == std::string_view::npos) return std::nullopt;
  HostAndPort parsed{std::string(bracketed ? text.substr(1, end - 1) : text.substr(0, end))};
  const std::string_view rest = text.substr(parsed.host.size() + (bracketed ? 2 : 0));
  if (rest.empty()) return parsed;
  const auto port = parse_unsigned(rest.substr(1));
  if (rest.front() != ':' || !port || *port > UINT16_MAX) return std::nullopt;
  parsed.port = static_cast<std::uint16_t>(*port);
  return parsed;
}

Result<HostAndPort> parse_listen_address(const std::string& address) {
  auto parsed = parse_host_and_port(trim(address));
  if (parsed && parsed->port) return std::move(*parsed);
  return Error{
      fmt::format("cannot listen for HTTP on \"{}\": expected :PORT, HOST:PORT or [IPV6]:PORT, with a "
                  "port up to 65535",
                  printable(address))};
}

Result<std::vector<WebListener>> listen_on_tcp(const std::string& address) {
  const auto wanted = parse_listen_address(address);
  if (!wanted) return wanted.error();
  const bool everywhere = wanted->host.empty();
  const auto candidates = everywhere ? std::vector<std::string>{"::", "0.0.0.0"} : addresses_of(wanted->host);
  if (!candidates) return candidates.error().within("cannot listen for HTTP");
  std::uint16_t port = *wanted->port;
  std::vector<WebListener> listeners;
  std::set<std::string> tried;
  Error failure;
  for (const std::string& candidate : *candidates) {
    if (!tried.insert(candidate).second) continue;
    auto listener = listen_on_address(candidate, port);
    if (listener) {
      listeners.push_back(std::move(*listener));
      if (everywhere) break;
      continue;
    }
    failure = listener.error();
    // A host without IPv6 is no reason to give up on IPv4.
    if (failure.code != EAFNOSUPPORT && failure.code != EADDRNOTAVAIL) return failure;
  }
  if (listeners.empty()) return failure;
  return listeners;
}

Result<Descriptor> listen_on_path(const std::string& path) {
  const std::string action = "cannot listen on " + printable(path);
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.empty()) return Error::from_errno(action, ENOENT);
  if (path.size() >= sizeof address.sun_path) return Error::from_errno(action, ENAMETOOLONG);
  std::copy(path.begin(), path.end(), address.sun_path);
  if (struct stat existing{}; ::lstat(path.c_str(), &existing) == 0) {
    if (!S_ISSOCK(existing.st_mode)) return Error{action + ": something that is no socket is there", EEXIST};
    if (!is_abandoned(address)) return Error{action + ": another daemon is using it", EADDRINUSE};
    ::unlink(path.c_str());
  }
  Descriptor socket(::socket(AF_UNIX, kStreamSocket, 0));
  // Any user may run `status` and `check`; the folder's mode can narrow that.
  constexpr mode_t kEveryone = 0666;
  if (!socket || ::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      ::chmod(path.c_str(), kEveryone) != 0 || ::listen(socket.get(), SOMAXCONN) != 0) {
    return Error::from_errno(action, errno);
  }
  return socket;
}

Result<Descriptor> connect_within(Duration patience, const std::string& host, std::uint16_t port) {
  const auto addresses = addresses_of(host);
  if (!addresses) return addresses.error();
  Error failure{"no address for " + host};
  for (const std::string& address : *addresses) {
    const Instant deadline = std::chrono::steady_clock::now() + patience / std::ssize(*addresses);
    auto socket = connect_to_address(deadline, address, port);
    if (socket) return socket;
    failure = socket.error();
  }
  return failure;
}

bool await_socket(int socket, bool writable, Instant deadline) {
  pollfd watched{.fd = socket, .events = static_cast<short>(writable ? POLLOUT : POLLIN)};
  for (;;) {
    const auto left =
        std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
    if (left <= 0ms) return false;
    if (::poll(&watched, 1, static_cast<int>(left.count())) > 0) return true;
  }
}

}  // namespace rdmawatch
