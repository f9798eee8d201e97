#include "daemon/http/routes.h"

#include <utility>

#include <nlohmann/json.hpp>

#include "exporters/status_page.h"

namespace rdmawatch {
namespace {

constexpr std::string_view kJsonType = "application/json";
constexpr std::string_view kMetricsType = "text/plain; version=0.0.4; charset=utf-8";

std::shared_ptr<const std::string> shared_text(std::string text) {
  return std::make_shared<const std::string>(std::move(text));
}

HttpResponse not_ready() {
  HttpResponse response = plain_response(503, "rdmawatch has not finished its first reading.");
  response.headers["Retry-After"] = "1";
  return response;
}

}  // namespace

HttpResponse Routes::Body::response(std::string_view content_type, bool gzip, std::string tail) {
  HttpHeaders headers{{"Content-Type", std::string(content_type)}, {"Vary", "Accept-Encoding"}};
  if (gzip && !packed) {
    if (auto prefix = GzipPrefix::of(*text)) packed = std::make_shared<const GzipPrefix>(std::move(*prefix));
  }
  if (!gzip || !packed) return {200, std::move(headers), text, std::move(tail)};
  headers["Content-Encoding"] = "gzip";
  return {200, std::move(headers), {packed, &packed->bytes()}, packed->ending(tail)};
}

void Routes::publish(std::shared_ptr<const Report> report) {
  report_ = std::move(report);
  metrics_ = {};
  status_.clear();
  history_.add(report_->snapshot);
  throughput_ = {};
}

void Routes::set_node_exporter_names(bool wanted) {
  node_exporter_names_ = wanted;
  metrics_ = {};
}

HttpResponse Routes::answer(const HttpRequest& request, Audience audience, Instant now) {
  HttpResponse response;
  if (request.method == "GET" || request.method == "HEAD") {
    response = request.has_body ? plain_response(413, "No request here takes a body.")
                                : route(request, audience, now);
  } else {
    response = plain_response(405, "rdmawatch is read-only: use GET or HEAD.");
    response.headers["Allow"] = "GET, HEAD";
  }
  response.headers["Cache-Control"] = "no-store";
  response.headers["X-Content-Type-Options"] = "nosniff";
  return response;
}

HttpResponse Routes::route(const HttpRequest& request, Audience audience, Instant now) {
  const std::string& path = request.path;
  if (path == "/metrics") return report_ ? metrics(request.gzip, now) : not_ready();
  if (path == "/api/v1/status") return report_ ? status(request.gzip, audience) : not_ready();
  if (path == "/api/v1/throughput") return report_ ? throughput(request.gzip) : not_ready();
  if (path == "/-/ready") return report_ ? plain_response(200, "rdmawatch is ready.") : not_ready();
  if (path == "/-/healthy") return plain_response(200, "rdmawatch is healthy.");
  if (const auto local = local_documents_.find(path);
      audience == Audience::Local && local != local_documents_.end()) {
    if (!report_) return not_ready();
    return Body{shared_text(local->second(*report_))}.response(kJsonType, request.gzip);
  }
  if (const PageFile* file = status_page_file(path)) {
    HttpResponse response =
        Body{shared_text(std::string(file->text))}.response(file->content_type, request.gzip);
    response.headers["Content-Security-Policy"] = kStatusPagePolicy;
    return response;
  }
  return plain_response(404, "No such page. There are /, /metrics, /api/v1/status, /-/healthy and /-/ready.");
}

HttpResponse Routes::metrics(bool gzip, Instant now) {
  if (!metrics_.text) {
    MetricText text;
    text.reserve(last_metrics_bytes_ + last_metrics_bytes_ / 16);
    write_report_metrics(text, *report_);
    if (node_exporter_names_) write_node_exporter_metrics(text, report_->snapshot);
    write_process_metrics(text);
    metrics_.text = shared_text(text.take());
    last_metrics_bytes_ = metrics_.text->size();
  }
  MetricText live;
  write_live_metrics(live, now - report_->snapshot.taken.steady,
                     alertmanager_health_ ? alertmanager_health_() : std::vector<AlertmanagerHealth>{});
  return metrics_.response(kMetricsType, gzip, live.take());
}

HttpResponse Routes::status(bool gzip, Audience audience) {
  Body& body = status_[audience];
  if (!body.text) body.text = shared_text(json_text(report_json(*report_, audience)) + "\n");
  return body.response(kJsonType, gzip);
}

HttpResponse Routes::throughput(bool gzip) {
  if (!throughput_.text) throughput_.text = shared_text(history_.json(report_->now.steady) + "\n");
  return throughput_.response(kJsonType, gzip);
}

}  // namespace rdmawatch
