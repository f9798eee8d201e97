#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "exporters/metrics.h"
#include "exporters/report_json.h"
#include "exporters/throughput_history.h"
#include "history/timeline.h"
#include "net/http/message.h"

namespace rdmawatch {

// Answers requests from the latest report. Until the first, /-/ready, /metrics and /api/ answer 503. The
// metrics and the status are rendered when they are first asked for, and kept until the next report.
class Routes {
 public:
  using HealthSource = std::function<std::vector<AlertmanagerHealth>()>;
  using HistorySource = std::function<Result<Json>(const TimelineQuery&, bool with_jobs)>;
  using FleetSource = std::function<Result<std::string>(Instant now)>;
  using Document = std::function<std::string(const Report&)>;

  void publish(std::shared_ptr<const Report> report);
  void set_node_exporter_names(bool wanted);
  void set_alertmanager_health(HealthSource health) { alertmanager_health_ = std::move(health); }
  void set_history(HistorySource source) { timeline_ = std::move(source); }
  void set_fleet(FleetSource source) { fleet_ = std::move(source); }
  // Adds a JSON route, such as /api/v1/snapshot, to the Unix socket alone.
  void serve_locally(const std::string& path, Document document) {
    local_documents_[path] = std::move(document);
  }

  HttpResponse answer(const HttpRequest& request, Audience audience, Instant now);
  // When Prometheus last took the metrics; zero if it never has.
  [[nodiscard]] Instant last_scrape() const { return last_scrape_; }

 private:
  HttpResponse route(const HttpRequest& request, Audience audience, Instant now);
  std::string metrics(Instant now);
  std::string status(Audience audience);
  [[nodiscard]] HttpResponse timeline(const HttpRequest& request, Audience audience) const;
  [[nodiscard]] HttpResponse fleet(const HttpRequest& request, Instant now) const;

  std::shared_ptr<const Report> report_;
  bool node_exporter_names_ = false;
  HealthSource alertmanager_health_ = [] { return std::vector<AlertmanagerHealth>(); };
  HistorySource timeline_;
  FleetSource fleet_;
  std::map<std::string, Document> local_documents_;
  std::string metrics_;
  Instant last_scrape_;
  std::map<Audience, std::string> status_;
  ThroughputHistory history_;
};

}  // namespace rdmawatch
