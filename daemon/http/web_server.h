#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "exporters/metrics.h"
#include "model/report.h"
#include "model/result.h"

namespace boost::asio {
class io_context;
}

namespace rdmawatch {

inline constexpr const char* kDefaultWebAddress = ":19683";

// Serves the latest report over TCP and the Unix socket. Use it on the loop's thread only, and destroy it
// before the loop.
class WebServer {
 public:
  explicit WebServer(boost::asio::io_context& loop);
  WebServer(const WebServer&) = delete;
  WebServer& operator=(const WebServer&) = delete;
  ~WebServer();

  // TLS and passwords for TCP, from a file that is reread when it changes. Call it before listen().
  Status use_web_config(const std::string& path);
  // ":19683", "10.0.0.7:19683", "[::1]:0" or "name:19683". Logs the address that it got.
  Status listen(const std::string& address);
  // Takes over a socket file that a dead daemon left, and removes it at the end. EADDRINUSE: one is alive.
  Status listen_locally(const std::string& socket_path);

  // Until the first report, /-/ready, /metrics and /api/ answer 503. Nothing is rendered before it is asked
  // for.
  void publish(std::shared_ptr<const Report> report);
  void set_node_exporter_names(bool wanted);
  void set_alertmanager_health(std::function<std::vector<AlertmanagerHealth>()> health);
  // Adds a JSON route, such as /api/v1/snapshot, to the Unix socket alone.
  void serve_locally(const std::string& path, std::function<std::string(const Report&)> document);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

// What use_web_config() would say.
Status check_web_config(const std::string& path);

}  // namespace rdmawatch
