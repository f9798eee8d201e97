#include "net/http/answer_reader.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>

namespace rdmawatch {

HttpAnswerReader::HttpAnswerReader(const HttpCall& call) : call_(call) {
  parser_.header_limit(kMaxHttpHeadBytes);
  parser_.body_limit(call.take_part ? std::numeric_limits<std::uint64_t>::max() : call.max_answer_bytes);
}

Status HttpAnswerReader::add(std::string_view bytes) {
  namespace http = boost::beast::http;
  input_ += bytes;
  boost::beast::error_code error;
  // Step by step: when it is eager, the parser of Boost 1.74 overlooks its limit on the body.
  while (!error && !input_.empty() && !parser_.is_done()) {
    if (parser_.is_header_done() && parser_.content_length().value_or(0) > call_.max_answer_bytes)
      return Error{"its answer is too long"};
    input_.erase(0, parser_.put(boost::asio::buffer(input_), error));
  }
  if (error == http::error::header_limit) return Error{"the head of its answer is too long"};
  std::string& body = parser_.get().body();
  const bool streams = call_.take_part && parser_.is_header_done() && parser_.get().result_int() == 200;
  stopped_ = streams && !call_.take_part(body);
  if (stopped_) return {};
  // Beast does not limit the framing of chunks, which stays in the input until it is whole.
  if (error == http::error::body_limit || std::max(input_.size(), body.size()) > call_.max_answer_bytes) {
    return Error{"its answer is too long"};
  }
  if (error && error != http::error::need_more) return Error{"its answer is no HTTP: " + error.message()};
  return {};
}

Status HttpAnswerReader::end() {
  if (!parser_.got_some()) return Error{"it closed the connection without an answer"};
  boost::beast::error_code error;
  parser_.put_eof(error);
  return error ? Error{"its answer was cut short"} : Status();
}

HttpAnswer HttpAnswerReader::take_answer() {
  auto& answer = parser_.get();
  return {static_cast<int>(answer.result_int()), std::string(answer.reason()),
          parse_http_date(std::string(answer[boost::beast::http::field::date])), std::move(answer.body())};
}

}  // namespace rdmawatch
