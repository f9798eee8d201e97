// The parts of HTTP that need no socket.
#include <gtest/gtest.h>
#define ZLIB_CONST
#include <zlib.h>

#include "daemon/alertmanager_client.h"
#include "daemon/http/gzip.h"
#include "daemon/http/messages.h"
#include "daemon/http/routes.h"

namespace rdmawatch {
namespace {

// Empty unless the stream is whole, with the right checksum and length, and nothing follows it.
std::optional<std::string> gunzipped(const std::string& packed) {
  std::string text(1U << 20U, '\0');
  z_stream stream{.next_in = reinterpret_cast<const Bytef*>(packed.data()),
                  .avail_in = static_cast<uInt>(packed.size()),
                  .next_out = reinterpret_cast<Bytef*>(text.data()),
                  .avail_out = static_cast<uInt>(text.size())};
  inflateInit2(&stream, 16 + MAX_WBITS);
  const bool whole = ::inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.avail_in == 0;
  text.resize(stream.total_out);
  ::inflateEnd(&stream);
  return whole ? std::optional(text) : std::nullopt;
}

TEST(Gzip, OnePrefixTakesAnyEnding) {
  for (const int lines : {0, 1, 30000}) {
    std::string text;
    for (int line = 0; line < lines; ++line) text += std::to_string(line * 7919U) + "\n";
    const auto prefix = GzipPrefix::of(text);
    ASSERT_TRUE(prefix);
    for (const std::size_t bytes : {0, 1, 65535, 65536, 140000}) {
      const std::string tail(bytes, 't');
      EXPECT_TRUE(gunzipped(prefix->bytes() + prefix->ending(tail)) == text + tail) << lines << " " << bytes;
    }
  }
}

TEST(Gzip, IsUsedOnlyWhenTheClientAllowsIt) {
  for (const char* header : {"gzip", "br, GZIP", "deflate , gzip;q=0.5", "gzip; q=1.0"}) {
    EXPECT_TRUE(accepts_gzip(header)) << header;
  }
  for (const char* header : {"", "identity", "gzip;q=0", "gzip; q=0.000", "notgzip", ",;,"}) {
    EXPECT_FALSE(accepts_gzip(header)) << header;
  }
}

TEST(HttpHead, EndsWhereverTheBytesAreCut) {
  const std::string_view head = "GET / HTTP/1.1\r\nHost: a\r\n\r\n";
  for (std::size_t cut = 0; cut < head.size(); ++cut) {
    EXPECT_EQ(http_head_length(head.substr(0, cut)), std::nullopt);
    EXPECT_EQ(http_head_length(head, cut), head.size());
  }
}

TEST(HttpHead, GivesThePathAlone) {
  for (const std::string target : {"/metrics", "/metrics?collect[]=a/b", "http://gpu1:19683/metrics"}) {
    EXPECT_EQ(parse_request("GET " + target + " HTTP/1.1\r\n\r\n")->path, "/metrics");
  }
}

TEST(BasicAuthorization, GivesBackPasswordsOfEveryLength) {
  EXPECT_EQ(basic_authorization({"Aladdin", "open sesame"}), "Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ==");
  for (const char* password : {"", "a", "a:", "a:b", "p\u00e4ss"}) {
    const auto parsed = parse_basic_authorization(basic_authorization({"user", password}));
    ASSERT_TRUE(parsed);
    EXPECT_EQ(parsed->user + " " + parsed->password, std::string("user ") + password);
  }
}

TEST(BasicAuthorization, RefusesWhatIsNone) {
  for (const char* value : {"", "Basic", "Basic ", "Basic ====", "Basic !!!!", "Basic YQ==", "Bearer YTpi"}) {
    EXPECT_FALSE(parse_basic_authorization(value)) << value;
  }
  EXPECT_FALSE(parse_basic_authorization(basic_authorization({"user", std::string("right\0wrong", 11)})));
}

TEST(AlertmanagerAddress, LeadsToTheAlertsRoute) {
  for (const auto& [text, expected] :
       std::map<std::string, std::string>{{"http://am", "am 80 /api/v2/alerts"},
                                          {"https://am/", "am 443 /api/v2/alerts"},
                                          {"http://[::1]:9093/prefix/", "::1 9093 /prefix/api/v2/alerts"},
                                          {"http://am:9093/api/v2/alerts", "am 9093 /api/v2/alerts"}}) {
    const auto url = AlertmanagerUrl::parse(text);
    ASSERT_TRUE(url) << text;
    EXPECT_EQ(url->host + " " + std::to_string(url->port) + " " + url->target, expected);
  }
  for (const char* text : {"am:9093", "ftp://am", "http://", "http://am:0", "http://am:70000",
                           "http://am/a b", "http://am/\r\nX: y", "http://[::1", "http://user:secret@am"}) {
    const auto url = AlertmanagerUrl::parse(text);
    ASSERT_FALSE(url) << text;
    EXPECT_EQ(url.error().message.find("secret"), std::string::npos);
  }
}

HttpResponse get_from(Routes& routes, const char* path, Instant now = {}) {
  return routes.answer({.method = "GET", .path = path}, Audience::Network, now);
}

TEST(WebRoutes, AreHealthyButNotReadyBeforeTheFirstReport) {
  Routes routes;
  for (const char* path : {"/", "/-/healthy"}) EXPECT_EQ(get_from(routes, path).status, 200);
  const auto paths = {"/-/ready", "/metrics", "/api/v1/status", "/api/v1/throughput"};
  for (const char* path : paths) EXPECT_EQ(get_from(routes, path).status, 503);
  routes.publish(std::make_shared<Report>());
  for (const char* path : paths) EXPECT_EQ(get_from(routes, path).status, 200);
}

TEST(WebRoutes, RenderAReportOnceWhileItsAgeGoesOn) {
  Routes routes;
  routes.publish(std::make_shared<Report>());
  const HttpResponse first = get_from(routes, "/metrics", Instant(1s));
  const HttpResponse second = get_from(routes, "/metrics", Instant(7s));
  EXPECT_EQ(first.shared_body, second.shared_body);
  EXPECT_TRUE(second.own_body.ends_with("rdmawatch_sample_age_seconds 7\n"));
  routes.publish(std::make_shared<Report>());
  EXPECT_NE(get_from(routes, "/metrics").shared_body, first.shared_body);
}

}  // namespace
}  // namespace rdmawatch
