#include "cli/daemon_client.h"

#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <string_view>

#include <fmt/format.h>

#include "model/descriptor.h"
#include "model/text.h"

namespace rdmawatch {
namespace {

constexpr std::size_t kMaxAnswerBytes = std::size_t{64} << 20U;

// Makes the next call on the socket end by the deadline.
bool limit_wait(const Descriptor& socket, int option, Instant deadline) {
  const auto left =
      std::chrono::duration_cast<std::chrono::microseconds>(deadline - std::chrono::steady_clock::now());
  errno = ETIMEDOUT;
  if (left <= 0us) return false;
  const timeval wait{.tv_sec = left / 1s, .tv_usec = (left % 1s).count()};
  return ::setsockopt(socket.get(), SOL_SOCKET, option, &wait, sizeof wait) == 0;
}

// Gives all that the other end sent before it closed. An error holds only its errno.
Result<std::string> exchange_bytes(const std::string& path, const std::string& request, Instant deadline) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.size() >= sizeof address.sun_path) return Error{.code = ENAMETOOLONG};
  path.copy(address.sun_path, path.size());

  const Descriptor socket{::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  if (!socket || !limit_wait(socket, SO_SNDTIMEO, deadline) ||
      ::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      ::send(socket.get(), request.data(), request.size(), MSG_NOSIGNAL) < 0) {
    return Error{.code = errno};
  }
  std::string answer;
  std::array<char, 16384> chunk{};
  while (answer.size() <= kMaxAnswerBytes) {
    if (!limit_wait(socket, SO_RCVTIMEO, deadline)) return Error{.code = errno};
    const ssize_t size = ::recv(socket.get(), chunk.data(), chunk.size(), 0);
    if (size == 0) return answer;
    if (size > 0) answer.append(chunk.data(), static_cast<std::size_t>(size));
    if (size < 0 && errno != EINTR) return Error{.code = errno};
  }
  return Error{.code = EMSGSIZE};
}

Result<std::string> body_of(std::string_view answer) {
  const std::size_t head_size = answer.find("\r\n\r\n");
  if (answer.empty()) return Error{"it closed the connection without an answer"};
  if (head_size == std::string_view::npos || !answer.starts_with("HTTP/1."))
    return Error{"it speaks no HTTP"};
  const std::string_view body = answer.substr(head_size + 4);

  const std::string_view status_line = answer.substr(0, answer.find('\r'));
  const std::string_view status =
      trim(status_line.substr(std::min(status_line.find(' '), status_line.size())));
  if (!status.starts_with("200")) {
    return Error{fmt::format("it answered {}: {}", printable(status), printable(trim(body)))};
  }

  const std::string head = ascii_lowercase(answer.substr(0, head_size));
  constexpr std::string_view kLength = "content-length:";
  for (const std::string_view line : split(head, '\n')) {
    if (line.starts_with(kLength) && parse_unsigned(trim(line.substr(kLength.size()))) != body.size()) {
      return Error{"its answer was cut short"};
    }
  }
  return std::string{body};
}

}  // namespace

Result<std::string> ask_daemon(const std::string& socket, const std::string& target, Duration patience) {
  // HTTP/1.0, so that the body is never chunked and ends with the connection.
  const auto answer =
      exchange_bytes(socket, fmt::format("GET {} HTTP/1.0\r\nHost: localhost\r\n\r\n", target),
                     std::chrono::steady_clock::now() + patience);
  const std::string action = "cannot ask the daemon at " + socket;
  if (!answer) {
    const int code = answer.error().code;
    if (code != EAGAIN && code != ETIMEDOUT) return Error::from_errno(action, code);
    return Error{fmt::format("{}: no answer within {}", action, format_duration(patience)), ETIMEDOUT};
  }
  auto body = body_of(*answer);
  if (!body) return body.error().within(action);
  return body;
}

}  // namespace rdmawatch
