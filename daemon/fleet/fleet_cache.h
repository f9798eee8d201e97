#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "mesh/questions/inquiry.h"
#include "net/workers.h"

namespace rdmawatch {

// The fleet's view for the status page. The members are asked only while someone looks, and at most once in
// an interval, however many do.
class FleetCache {
 public:
  FleetCache(EventLoop& loop, std::string relay_socket, std::function<Membership()> membership)
      : relay_socket_(std::move(relay_socket)), membership_(std::move(membership)), workers_(loop) {}

  // The document, or why there is none yet. Starts a round if one is due.
  Result<std::string> document(Instant now, Duration interval);

 private:
  void ask_members();

  std::string relay_socket_;
  std::function<Membership()> membership_;
  std::optional<Instant> asked_;
  bool asking_ = false;
  Instant answered_;
  std::optional<Result<std::string>> latest_;
  Workers workers_;
};

}  // namespace rdmawatch
