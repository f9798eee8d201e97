#pragma once

#include <string>
#include <string_view>

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>

#include "net/http/client.h"

namespace rdmawatch {

// The answer to a call, from its bytes as they arrive. Beast throws when a trailer is too long.
class HttpAnswerReader {
 public:
  explicit HttpAnswerReader(const HttpCall& call);

  Status add(std::string_view bytes);
  Status end();  // the server has closed the connection
  [[nodiscard]] bool done() const { return stopped_ || parser_.is_done(); }
  HttpAnswer take_answer();

 private:
  const HttpCall& call_;
  std::string input_;
  boost::beast::http::response_parser<boost::beast::http::string_body> parser_;
  bool stopped_ = false;  // by the call's `take_part`
};

}  // namespace rdmawatch
