#pragma once

#include <optional>
#include <string>

#include "mesh/questions/inquiry.h"
#include "net/connector.h"

namespace rdmawatch {

// An Inquiry that this node's daemon makes: the client of a QuestionRelay.
class RelayedInquiry {
 public:
  RelayedInquiry(EventLoop& loop, const SocketAddress& relay, const Questions& questions,
                 Inquiry::Answered answered);

  [[nodiscard]] const std::optional<Error>& failure() const { return failure_; }

 private:
  void receive();
  void fail(const Error& error);

  Inquiry::Answered answered_;
  std::optional<Stream> stream_;
  std::string input_;
  std::optional<Error> failure_;
  StreamConnector connector_;
};

}  // namespace rdmawatch
