#include "mesh/control/channel.h"

#include <fmt/format.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <utility>

namespace rdmawatch {
namespace {

constexpr std::size_t kMaxUnsentBytes = 2 * kMaxFrameBytes;
// One read a turn of the loop, so that a talkative peer holds up nothing else.
constexpr std::size_t kReadBytes = std::size_t{16} * 1024;

void drop_front(std::string& buffer, std::size_t count) {
  buffer.erase(0, count);
  if (buffer.empty() && buffer.capacity() > kMaxGreetingBytes) buffer.shrink_to_fit();
}

}  // namespace

Channel::Channel(EventLoop& loop, Descriptor socket, Side side, std::shared_ptr<const TlsKeys> keys,
                 Listener listener)
    : loop_(loop),
      socket_(std::move(socket)),
      readiness_(loop, socket_.get()),
      side_(side),
      keys_(std::move(keys)),
      listener_(std::move(listener)) {}

void Channel::start() {
  if (side_ == Side::Dialling && keys_) tls_.emplace(keys_, side_);
  await_input();
}

void Channel::await_input() {
  readiness_.when_readable([this] { shared_from_this()->read(); });
}

void Channel::read() {
  std::array<char, kReadBytes> buffer;
  const ssize_t count = recv(socket_.get(), buffer.data(), buffer.size(), 0);
  if (count == 0) return end({.detail = "it closed the connection"});
  if (count < 0 && errno != EAGAIN && errno != EINTR) {
    return end({.detail = Error::from_errno("the connection broke", errno).message});
  }
  if (count > 0 && !finishing_) {
    auto ending = decrypt({buffer.data(), static_cast<std::size_t>(count)});
    if (!ending) ending = deliver_frames();
    if (ending) return end(*ending);
  }
  if (!stopped_) await_input();
}

std::optional<Channel::Ending> Channel::decrypt(std::string_view bytes) {
  if (!std::exchange(heard_anything_, true)) {
    if (!TlsStream::starts_record(bytes.front())) {
      tls_.reset();
    } else if (side_ == Side::Answering && keys_) {
      tls_.emplace(keys_, side_);
    } else if (side_ == Side::Answering) {
      refuse_in_clear(Objection::HasNoKey);
      return Ending{DropReason::TlsMismatch, "it speaks TLS, and this node has no key"};
    }
  }
  if (!tls_) {
    input_ += bytes;
    return std::nullopt;
  }
  const Status decrypted = tls_->receive(bytes, input_);
  if (!decrypted && tls_->met_unknown_key()) {
    refuse_in_clear(Objection::WrongKey);
    return Ending{DropReason::WrongKey, "its first key is not among this node's"};
  }
  flush();
  if (!decrypted) return Ending{DropReason::Garbage, decrypted.error().message};
  return std::nullopt;
}

std::optional<Channel::Ending> Channel::deliver_frames() {
  std::string_view rest = input_;
  if (!magic_received_) {
    if (!kProtocolMagic.starts_with(rest.substr(0, kProtocolMagic.size()))) {
      return Ending{DropReason::Garbage, "it does not speak the mesh protocol"};
    }
    if (rest.size() < kProtocolMagic.size()) return std::nullopt;
    rest.remove_prefix(kProtocolMagic.size());
    magic_received_ = true;
  }
  while (!stopped_ && !finishing_ && rest.size() >= kLengthBytes) {
    std::size_t length = 0;
    for (const char byte : rest.substr(0, kLengthBytes))
      length = (length << 8U) | static_cast<unsigned char>(byte);
    if (length > frame_limit_) {
      return Ending{DropReason::Oversized,
                    fmt::format("it announced a message of {} bytes; the limit is {}", length, frame_limit_)};
    }
    if (rest.size() < kLengthBytes + length) break;
    auto frame = decode_frame(rest.substr(kLengthBytes, length));
    if (!frame) return Ending{DropReason::Garbage, "it sent " + frame.error().message};
    rest.remove_prefix(kLengthBytes + length);
    listener_.received(std::move(*frame));
  }
  drop_front(input_, input_.size() - rest.size());
  return std::nullopt;
}

// In place of a TLS alert, which cannot say why.
void Channel::refuse_in_clear(Objection objection) {
  tls_.reset();
  send(Refusal{.objection = objection});
}

void Channel::send(const Frame& frame) {
  if (finishing_ || failing_) return;
  std::string bytes = encode_frame(frame);
  if (!std::exchange(magic_sent_, true)) bytes.insert(0, kProtocolMagic);
  if (!tls_) {
    output_ += bytes;
  } else if (const Status encrypted = tls_->send(bytes); !encrypted) {
    return end_soon({.detail = encrypted.error().message});
  }
  flush();
}

void Channel::finish() {
  finishing_ = true;
  flush();
}

void Channel::flush() {
  if (tls_) tls_->append_output(output_);
  if (!output_.empty()) {
    const ssize_t count = ::send(socket_.get(), output_.data(), output_.size(), MSG_NOSIGNAL);
    if (count >= 0) {
      drop_front(output_, count);
    } else if (errno != EAGAIN && errno != EINTR) {
      // Reading ends the connection, after it has taken what is left, which may be a goodbye.
      drop_front(output_, output_.size());
    }
  }
  if (output_.size() > kMaxUnsentBytes) {
    end_soon({DropReason::NotReading, "it does not read what it is sent"});
  } else if (!output_.empty()) {
    readiness_.when_writable([this] { flush(); });
  } else if (finishing_) {
    shutdown(socket_.get(), SHUT_WR);
  }
}

void Channel::end(const Ending& ending) {
  if (!std::exchange(stopped_, true)) listener_.ended(ending);
}

void Channel::end_soon(Ending ending) {
  if (std::exchange(failing_, true)) return;
  run_on(loop_, [weak = weak_from_this(), ending = std::move(ending)] {
    if (const auto self = weak.lock()) self->end(ending);
  });
}

}  // namespace rdmawatch
