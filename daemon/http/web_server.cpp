#include "daemon/http/web_server.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <utility>

#include <spdlog/spdlog.h>

#include "daemon/http/web_acceptor.h"
#include "daemon/http/web_sockets.h"

namespace rdmawatch {
namespace {

// Most descriptors must stay with the collectors and the mesh.
std::size_t max_network_sessions() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  return std::clamp<rlim_t>(limit.rlim_cur / 4, 4, 256);
}

}  // namespace

// The audiences have room of their own, so that no crowd on TCP gets in the way of `check`.
struct WebServer::Parts {
  explicit Parts(EventLoop& loop) : site(loop) {}

  WebSite site;
  WebAcceptor network{site, Audience::Network, max_network_sessions()};
  WebAcceptor local{site, Audience::Local, max_network_sessions() / 4};
  std::string socket_path;
};

WebServer::WebServer(EventLoop& loop) : parts_(std::make_unique<Parts>(loop)) {}

WebServer::~WebServer() {
  // While we listen, no other daemon takes the path over.
  if (!parts_->socket_path.empty()) ::unlink(parts_->socket_path.c_str());
}

Status WebServer::use_web_config(const std::string& path) { return parts_->site.config.load(path); }

Status WebServer::listen(const std::string& address) {
  auto listeners = listen_on_tcp(address);
  if (!listeners) return listeners.error();
  for (WebListener& listener : *listeners) {
    spdlog::info("listening on {}://{}", parts_->site.config.current().tls ? "https" : "http",
                 listener.address);
    parts_->network.add(std::move(listener.socket));
  }
  return {};
}

Status WebServer::listen_locally(const std::string& socket_path) {
  auto listener = listen_on_path(socket_path);
  if (!listener) return listener.error();
  parts_->socket_path = socket_path;
  parts_->local.add(std::move(*listener));
  return {};
}

void WebServer::publish(std::shared_ptr<const Report> report) {
  parts_->site.routes.publish(std::move(report));
}

void WebServer::set_node_exporter_names(bool wanted) { parts_->site.routes.set_node_exporter_names(wanted); }

void WebServer::set_alertmanager_health(std::function<std::vector<AlertmanagerHealth>()> health) {
  parts_->site.routes.set_alertmanager_health(std::move(health));
}

void WebServer::serve_locally(const std::string& path, std::function<std::string(const Report&)> document) {
  parts_->site.routes.serve_locally(path, std::move(document));
}

Status check_web_config(const std::string& path) { return WatchedWebConfig().load(path); }

}  // namespace rdmawatch
