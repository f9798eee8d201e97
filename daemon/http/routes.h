#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "daemon/http/gzip.h"
#include "daemon/http/messages.h"
#include "exporters/metrics.h"
#include "exporters/report_json.h"
#include "exporters/throughput_history.h"

namespace rdmawatch {

// Answers requests from the latest report. A body is rendered when it is first asked for, and kept until the
// next report.
class Routes {
 public:
  using HealthSource = std::function<std::vector<AlertmanagerHealth>()>;
  using Document = std::function<std::string(const Report&)>;

  void publish(std::shared_ptr<const Report> report);
  void set_node_exporter_names(bool wanted);
  void set_alertmanager_health(HealthSource health) { alertmanager_health_ = std::move(health); }
  void serve_locally(const std::string& path, Document document) {
    local_documents_[path] = std::move(document);
  }

  HttpResponse answer(const HttpRequest& request, Audience audience, Instant now);

 private:
  struct Body {
    std::shared_ptr<const std::string> text;
    std::shared_ptr<const GzipPrefix> packed;

    HttpResponse response(std::string_view content_type, bool gzip, std::string tail = {});
  };

  HttpResponse route(const HttpRequest& request, Audience audience, Instant now);
  HttpResponse metrics(bool gzip, Instant now);
  HttpResponse status(bool gzip, Audience audience);
  HttpResponse throughput(bool gzip);

  std::shared_ptr<const Report> report_;
  bool node_exporter_names_ = false;
  HealthSource alertmanager_health_;
  std::map<std::string, Document> local_documents_;
  Body metrics_;
  std::size_t last_metrics_bytes_ = 0;
  std::map<Audience, Body> status_;
  ThroughputHistory history_;
  Body throughput_;
};

}  // namespace rdmawatch
