#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "daemon/http/tls_context.h"
#include "model/descriptor.h"
#include "model/result.h"

namespace rdmawatch {

// A non-blocking socket, with or without TLS. The handshake happens within the first reads and writes.
// OpenSSL writes without MSG_NOSIGNAL, so SIGPIPE must be ignored or blocked.
class WebStream {
 public:
  explicit WebStream(Descriptor socket);

  Status accept_tls(std::shared_ptr<const TlsContext> context);
  // The server's certificate must name `host`.
  Status connect_tls(std::shared_ptr<const TlsContext> context, const std::string& host);
  // For telling a client that spoke plain HTTP so.
  void abandon_tls() { tls_.reset(); }

  // Zero bytes: wait for the socket as wants_to_write() says, then repeat the call. The end of the stream is
  // an error with the code EPIPE, and plain HTTP in place of TLS is one with EPROTOTYPE.
  Result<std::size_t> read(std::span<char> room);
  Result<std::size_t> write(std::span<const std::string_view> pieces);
  void finish_writing();

  [[nodiscard]] bool wants_to_write() const { return wants_to_write_; }
  // Whether a read could succeed although the socket has nothing.
  [[nodiscard]] bool holds_input() const;
  [[nodiscard]] int descriptor() const { return socket_.get(); }

 private:
  Status start_tls(std::shared_ptr<const TlsContext> context);
  Result<std::size_t> plain_outcome(ssize_t count, bool writing);
  Result<std::size_t> tls_outcome(int succeeded, std::size_t count);

  Descriptor socket_;
  std::shared_ptr<const TlsContext> context_;
  std::unique_ptr<SSL, void (*)(SSL*)> tls_;
  bool wants_to_write_ = false;
};

}  // namespace rdmawatch
