#include "net/http/client.h"

#include <cerrno>
#include <exception>
#include <sstream>
#include <string_view>
#include <utility>

#include <boost/beast/http/write.hpp>

#include "model/version.h"
#include "net/connector.h"
#include "net/http/answer_reader.h"

namespace rdmawatch {
namespace {

namespace http = boost::beast::http;

std::string request_bytes(const HttpCall& call) {
  http::request_header<> head;
  head.method_string(call.method);
  head.target(call.target);
  head.set(http::field::connection, "close");
  if (!call.body.empty()) head.set(http::field::content_length, std::to_string(call.body.size()));
  for (const auto& [name, value] : call.headers) head.set(name, value);
  std::ostringstream bytes;
  bytes << head << call.body;
  return bytes.str();
}

class HttpExchange {
 public:
  explicit HttpExchange(const HttpCall& call) : call_(call), reader_(call) {}

  Result<HttpAnswer> run() {
    const StreamConnector connector(loop_.get(), {call_.addresses, steady_now() + call_.connect_patience},
                                    [this](Result<Stream> stream) { send(std::move(stream)); });
    loop_.run_until_stopped();
    if (failure_) return *failure_;
    return reader_.take_answer();
  }

 private:
  void send(Result<Stream> stream) {
    if (!stream) return fail(stream.error());
    stream_.emplace(std::move(*stream));
    deadline_.set(call_.answer_patience, [this] { fail({"it did not answer in time", ETIMEDOUT}); });
    if (call_.tls) stream_->connect_tls(call_.tls, call_.tls_host);
    stream_->write(request_bytes(call_));
    receive();
  }

  void receive() {
    stream_->read(
        [this](const Result<std::string_view>& bytes) { bytes ? take(*bytes) : take_end(bytes.error()); });
  }

  void take(std::string_view bytes) {
    if (call_.tls && !stream_->encrypted()) return fail({"TLS: it answers in clear text"});
    if (const Status read = reader_.add(bytes); !read) return fail(read.error());
    reader_.done() ? loop_.stop() : receive();
  }

  void take_end(const Error& end) {
    if (end.code != EPIPE) return fail({end.message});
    const Status read = reader_.end();
    read ? loop_.stop() : fail(read.error());
  }

  void fail(Error error) {
    failure_ = std::move(error);
    loop_.stop();
  }

  const HttpCall& call_;
  PrivateLoop loop_;
  Alarm deadline_{loop_.get()};
  std::optional<Stream> stream_;
  HttpAnswerReader reader_;
  std::optional<Error> failure_;
};

}  // namespace

Result<HttpAnswer> call_http(const HttpCall& call) {
  try {
    return HttpExchange(call).run();
  } catch (const std::exception& failure) {
    // Asio throws when it has no descriptors for a loop, and Beast when a header is too long.
    return Error{std::string("cannot make the request: ") + failure.what()};
  }
}

Result<HttpAnswer> call_url(const HttpUrl& url, HttpCall call) {
  const auto addresses = addresses_of(url.host);
  if (!addresses) return addresses.error();
  call.addresses = socket_addresses(*addresses, url.port);
  call.tls_host = url.host;
  call.target.insert(0, url.target);
  call.headers["Host"] = url.authority;
  call.headers["User-Agent"] = "rdmawatch/" + std::string(version());
  return call_http(call);
}

}  // namespace rdmawatch
