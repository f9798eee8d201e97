#include "daemon/http/routes.h"

#include <string_view>
#include <utility>

#include "exporters/status_page.h"
#include "history/typed_time.h"
#include "model/json.h"

namespace rdmawatch {
namespace {

constexpr std::string_view kJsonType = "application/json";
constexpr std::string_view kMetricsType = "text/plain; version=0.0.4; charset=utf-8";

HttpResponse document(const HttpRequest& request, std::string_view content_type, std::string text) {
  HttpResponse response{
      200, {{"Content-Type", std::string(content_type)}, {"Vary", "Accept-Encoding"}}, std::move(text)};
  if (request.gzip) gzip_body(response);
  return response;
}

HttpResponse not_ready(const std::string& why = "rdmawatch has not finished its first reading.") {
  HttpResponse response = plain_response(503, why);
  response.headers["Retry-After"] = "1";
  return response;
}

}  // namespace

void Routes::publish(std::shared_ptr<const Report> report) {
  report_ = std::move(report);
  metrics_.clear();
  status_.clear();
  history_.add(report_->snapshot);
}

void Routes::set_node_exporter_names(bool wanted) {
  node_exporter_names_ = wanted;
  metrics_.clear();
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
  if (path == "/-/healthy") return plain_response(200, "rdmawatch is healthy.");
  if (path == "/-/ready") return report_ ? plain_response(200, "rdmawatch is ready.") : not_ready();
  if (path == "/metrics" && report_ && request.from_prometheus) last_scrape_ = now;
  if (path == "/metrics") return report_ ? document(request, kMetricsType, metrics(now)) : not_ready();
  if (path.starts_with("/api/v1/") && !report_) return not_ready();
  if (path == "/api/v1/status") return document(request, kJsonType, status(audience));
  if (path == "/api/v1/throughput")
    return document(request, kJsonType, history_.json(report_->now.steady) + "\n");
  if (path == "/api/v1/history" && timeline_) return timeline(request, audience);
  if (path == "/api/v1/fleet" && fleet_) return fleet(request, now);
  if (audience == Audience::Local && local_documents_.contains(path))
    return document(request, kJsonType, local_documents_.at(path)(*report_));
  if (const PageFile* file = status_page_file(path)) {
    HttpResponse response = document(request, file->content_type, std::string(file->text));
    response.headers["Content-Security-Policy"] = kStatusPagePolicy;
    return response;
  }
  return plain_response(404,
                        "No such page. There are /, /metrics, /runbook, /api/v1/status, /api/v1/history, "
                        "/-/healthy and /-/ready.");
}

HttpResponse Routes::timeline(const HttpRequest& request, Audience audience) const {
  const auto window = parse_window(query_value(request.query, "since"), query_value(request.query, "until"),
                                   std::chrono::system_clock::now());
  if (!window) return plain_response(400, window.error().message);
  const auto answer = timeline_({*window}, audience == Audience::Local || report_->job_names_over_http);
  return answer ? document(request, kJsonType, json_text(*answer) + "\n") : not_ready();
}

HttpResponse Routes::fleet(const HttpRequest& request, Instant now) const {
  if (!report_->page.fleet)
    return plain_response(404, "The fleet view is off: status_page.fleet turns it on.");
  auto text = fleet_(now);
  return text ? document(request, kJsonType, std::move(*text)) : not_ready(text.error().message);
}

std::string Routes::metrics(Instant now) {
  if (metrics_.empty()) metrics_ = report_metrics(*report_, node_exporter_names_);
  return metrics_ + live_metrics(now - report_->snapshot.taken.steady, alertmanager_health_());
}

std::string Routes::status(Audience audience) {
  std::string& text = status_[audience];
  if (text.empty()) text = json_text(report_json(*report_, audience)) + "\n";
  return text;
}

}  // namespace rdmawatch
