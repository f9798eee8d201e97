#include "daemon/http/web_session.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

#include <spdlog/spdlog.h>

// Any step can end the session, which destroys it. So a call of one step is the last thing that another does.
namespace rdmawatch {

WebSession::WebSession(WebSite& site, Descriptor socket, Audience audience)
    : site_(site),
      audience_(audience),
      stream_(std::move(socket)),
      readiness_(site.loop, stream_.descriptor()),
      deadline_(site.loop),
      last_useful_(std::chrono::steady_clock::now()) {}

void WebSession::start(Action ended) {
  ended_ = std::move(ended);
  if (audience_ == Audience::Network) {
    if (const auto tls = site_.config.current().tls; tls && !stream_.accept_tls(tls)) return end();
  }
  set_deadline(site_.deadlines.request);
  receive();
}

// Always by way of the loop, so that a client that pipelines requests cannot keep it to itself.
void WebSession::await_request() {
  idle_ = inbox_.empty() && !stream_.holds_input();
  set_deadline(idle_ ? site_.deadlines.idle : site_.deadlines.request);
  if (idle_) return readiness_.when_readable([this] { receive(); });
  readiness_.when_writable([this] {
    if (!take_request(0)) receive();
  });
}

void WebSession::receive() {
  if (std::exchange(idle_, false)) set_deadline(site_.deadlines.request);
  std::array<char, kMaxHttpHeadBytes> room;  // holds a whole TLS record, so none stays behind in OpenSSL
  const auto count = stream_.read(room);
  if (!count) {
    if (count.error().code == EPROTO) spdlog::debug("dropped a web client: {}", count.error().message);
    if (count.error().code != EPROTOTYPE) return end();
    stream_.abandon_tls();
    return refuse(400, "This port speaks HTTPS.");
  }
  const std::size_t searched = inbox_.size();
  inbox_.append(room.data(), *count);
  if (!take_request(searched)) when_ready(&WebSession::receive);
}

// False when more bytes are needed; only then is the session sure to be there still.
bool WebSession::take_request(std::size_t searched) {
  if (searched == 0) inbox_.erase(0, inbox_.find_first_not_of("\r\n"));
  if (inbox_.empty()) return false;
  const auto length = http_head_length(inbox_, searched);
  if (inbox_.front() < 'A' || inbox_.front() > 'z') {
    refuse(400, "That is no HTTP request.");
  } else if (length.value_or(inbox_.size()) > kMaxHttpHeadBytes) {
    refuse(431, "The request's head is too long.");
  } else if (!length) {
    return false;
  } else if (auto request = parse_request(std::string_view(inbox_).substr(0, *length)); !request) {
    refuse(400, "That is no HTTP request: " + request.error().message + ".");
  } else {
    request_ = std::move(*request);
    inbox_.erase(0, *length).shrink_to_fit();
    last_useful_ = std::chrono::steady_clock::now();
    set_deadline(site_.deadlines.response);
    if (audience_ == Audience::Local) {
      answer(true);
    } else {
      const auto verdict =
          std::make_shared<PasswordChecker::Verdict>([this](bool accepted) { answer(accepted); });
      verdict_ = verdict;
      site_.passwords.check(site_.config.current().users, request_.authorization, verdict);
    }
  }
  return true;
}

void WebSession::answer(bool authorised) {
  HttpResponse response;
  if (authorised) {
    response = site_.routes.answer(request_, audience_, std::chrono::steady_clock::now());
  } else {
    response = plain_response(401, "This needs a user name and password.");
    response.headers["WWW-Authenticate"] = R"(Basic realm="rdmawatch", charset="UTF-8")";
  }
  if (audience_ == Audience::Network) {
    for (const auto& [name, value] : site_.config.current().headers) response.headers[name] = value;
  }
  // A body is never read, so what follows it could not be told from it.
  if (request_.has_body) request_.keep_alive = false;
  respond(std::move(response), request_.method != "HEAD");
}

void WebSession::refuse(int status, std::string_view reason) {
  request_ = {};
  respond(plain_response(status, reason), true);
}

void WebSession::respond(HttpResponse response, bool with_body) {
  response_ = std::move(response);
  head_ = response_head(response_, request_.keep_alive, std::chrono::system_clock::now());
  unsent_ = {head_};
  if (with_body && response_.shared_body) unsent_.emplace_back(*response_.shared_body);
  if (with_body) unsent_.emplace_back(response_.own_body);
  send();
}

void WebSession::send() {
  while (!unsent_.empty()) {
    auto count = stream_.write(unsent_);
    if (!count) return end();
    if (*count == 0) return when_ready(&WebSession::send);
    for (std::string_view& piece : unsent_) {
      const std::size_t sent = std::min(*count, piece.size());
      piece.remove_prefix(sent);
      *count -= sent;
    }
    std::erase(unsent_, std::string_view());
  }
  response_ = {};
  if (request_.keep_alive) return await_request();
  stream_.finish_writing();
  set_deadline(site_.deadlines.farewell);
  drain();
}

// Closing with unread input resets the connection, and the client might never see the answer.
void WebSession::drain() {
  std::array<char, kMaxHttpHeadBytes> room;
  if (!stream_.read(room)) return end();
  when_ready(&WebSession::drain);
}

void WebSession::when_ready(void (WebSession::*step)()) {
  Action resume = [this, step] { (this->*step)(); };
  if (stream_.wants_to_write()) return readiness_.when_writable(std::move(resume));
  readiness_.when_readable(std::move(resume));
}

void WebSession::set_deadline(Duration delay) {
  deadline_.set(delay, [this] { end(); });
}

void WebSession::end() { std::exchange(ended_, nullptr)(); }

}  // namespace rdmawatch
