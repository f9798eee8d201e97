#include "daemon/http/web_stream.h"

#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

namespace rdmawatch {
namespace {

Error stream_ended() { return {"the other end closed the connection", EPIPE}; }

}  // namespace

WebStream::WebStream(Descriptor socket) : socket_(std::move(socket)), tls_(nullptr, &::SSL_free) {}

Status WebStream::start_tls(std::shared_ptr<const TlsContext> context) {
  context_ = std::move(context);
  tls_.reset(::SSL_new(context_->get()));
  if (!tls_ || ::SSL_set_fd(tls_.get(), socket_.get()) != 1) return Error{"TLS: " + take_openssl_reason()};
  return {};
}

Status WebStream::accept_tls(std::shared_ptr<const TlsContext> context) {
  if (Status started = start_tls(std::move(context)); !started) return started;
  ::SSL_set_accept_state(tls_.get());
  return {};
}

Status WebStream::connect_tls(std::shared_ptr<const TlsContext> context, const std::string& host) {
  if (Status started = start_tls(std::move(context)); !started) return started;
  ::SSL_set_connect_state(tls_.get());
  const bool is_address = ::X509_VERIFY_PARAM_set1_ip_asc(::SSL_get0_param(tls_.get()), host.c_str()) == 1;
  if (is_address) return {};
  if (::SSL_set1_host(tls_.get(), host.c_str()) != 1 ||
      SSL_set_tlsext_host_name(tls_.get(), host.c_str()) != 1) {
    return Error{"TLS: " + take_openssl_reason()};
  }
  return {};
}

Result<std::size_t> WebStream::read(std::span<char> room) {
  if (!tls_) return plain_outcome(::recv(socket_.get(), room.data(), room.size(), 0), false);
  ::ERR_clear_error();
  std::size_t count = 0;
  const int succeeded = ::SSL_read_ex(tls_.get(), room.data(), room.size(), &count);
  return tls_outcome(succeeded, count);
}

Result<std::size_t> WebStream::write(std::span<const std::string_view> pieces) {
  if (!tls_) {
    std::array<iovec, 4> vectors{};
    const msghdr message{.msg_iov = vectors.data(), .msg_iovlen = std::min(vectors.size(), pieces.size())};
    for (std::size_t index = 0; index < message.msg_iovlen; ++index) {
      vectors[index] = {const_cast<char*>(pieces[index].data()), pieces[index].size()};
    }
    return plain_outcome(::sendmsg(socket_.get(), &message, MSG_NOSIGNAL), true);
  }
  ::ERR_clear_error();
  std::size_t count = 0;
  const int succeeded = ::SSL_write_ex(tls_.get(), pieces.front().data(), pieces.front().size(), &count);
  return tls_outcome(succeeded, count);
}

void WebStream::finish_writing() {
  if (tls_) {
    ::SSL_shutdown(tls_.get());
    ::ERR_clear_error();
    tls_.reset();
  }
  ::shutdown(socket_.get(), SHUT_WR);
}

bool WebStream::holds_input() const { return tls_ && ::SSL_has_pending(tls_.get()) == 1; }

Result<std::size_t> WebStream::plain_outcome(ssize_t count, bool writing) {
  wants_to_write_ = writing;
  if (count > 0) return static_cast<std::size_t>(count);
  if (count == 0) return stream_ended();
  if (errno == EAGAIN || errno == EINTR) return std::size_t{0};
  return Error::from_errno(writing ? "cannot send" : "cannot receive", errno);
}

Result<std::size_t> WebStream::tls_outcome(int succeeded, std::size_t count) {
  const int problem = succeeded == 1 ? SSL_ERROR_NONE : ::SSL_get_error(tls_.get(), succeeded);
  wants_to_write_ = problem == SSL_ERROR_WANT_WRITE;
  switch (problem) {
    case SSL_ERROR_NONE: return count;
    case SSL_ERROR_WANT_READ:
    case SSL_ERROR_WANT_WRITE: return std::size_t{0};
    case SSL_ERROR_ZERO_RETURN:
    case SSL_ERROR_SYSCALL: return stream_ended();
    default: break;
  }
  const bool plain_http = ERR_GET_REASON(::ERR_peek_error()) == SSL_R_HTTP_REQUEST;
  Error error{"TLS: " + take_openssl_reason(), plain_http ? EPROTOTYPE : EPROTO};
  if (const long verdict = ::SSL_get_verify_result(tls_.get()); verdict != X509_V_OK) {
    error.message += std::string(": ") + ::X509_verify_cert_error_string(verdict);
  }
  return error;
}

}  // namespace rdmawatch
