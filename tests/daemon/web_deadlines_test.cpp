// With short deadlines, which the whole program cannot be given.
#include <sys/socket.h>

#include <array>
#include <optional>

#include <gtest/gtest.h>

#include "daemon/http/web_session.h"

namespace rdmawatch {
namespace {

class WebClient : public testing::Test {
 protected:
  // Only that one deadline can pass.
  void connect(Duration WebDeadlines::* deadline) {
    site_.deadlines = {1h, 1h, 1h, 1h};
    site_.deadlines.*deadline = 50ms;
    std::array<int, 2> ends{};
    ASSERT_EQ(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends.data()), 0);
    client_ = Descriptor(ends[0]);
    session_.emplace(site_, Descriptor(ends[1]), Audience::Network);
    session_->start([this] { session_.reset(); });
  }
  void send(std::string_view bytes) { ::send(client_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL); }
  bool dropped_within(Duration patience = 20s) {
    return loop_.run_until([this] { return !session_; }, std::chrono::steady_clock::now() + patience);
  }

  PrivateLoop loop_;
  WebSite site_{loop_.get()};
  Descriptor client_;
  std::optional<WebSession> session_;
};

TEST_F(WebClient, ThatSaysNothingIsDropped) {
  connect(&WebDeadlines::request);
  EXPECT_TRUE(dropped_within());
}

TEST_F(WebClient, GainsNoTimeByTrickling) {
  connect(&WebDeadlines::request);
  send("GET /");
  int bytes = 0;
  for (; bytes < 1000 && !dropped_within(5ms); ++bytes) send("a");
  EXPECT_LT(bytes, 1000);
}

TEST_F(WebClient, ThatNeverReadsIsDropped) {
  site_.routes.publish(std::make_shared<Report>(Report{.notices = {std::string(1U << 20U, 'n')}}));
  connect(&WebDeadlines::response);
  send("GET /api/v1/status HTTP/1.1\r\n\r\n");
  EXPECT_TRUE(dropped_within());
}

TEST_F(WebClient, ThatStaysIdleIsDropped) {
  connect(&WebDeadlines::idle);
  send("GET /-/healthy HTTP/1.1\r\n\r\n");
  EXPECT_TRUE(dropped_within());
}

TEST_F(WebClient, ThatNeverClosesIsDropped) {
  connect(&WebDeadlines::farewell);
  send("GET /-/healthy HTTP/1.0\r\n\r\n");
  EXPECT_TRUE(dropped_within());
}

}  // namespace
}  // namespace rdmawatch
