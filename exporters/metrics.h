#pragma once

#include <span>
#include <string>

#include "exporters/metric_text.h"
#include "model/report.h"

// Each function writes whole families, and no two write the same one.
namespace rdmawatch {

struct AlertmanagerHealth {
  std::string url;  // without credentials
  bool up = true;
  std::string failure;  // why not
};

// All that follows from a report alone.
void write_report_metrics(MetricText& text, const Report& report);
void write_port_metrics(MetricText& text, const Report& report);
void write_mesh_metrics(MetricText& text, const MeshView& mesh);

void write_node_exporter_metrics(MetricText& text, const NodeSnapshot& snapshot);
void write_process_metrics(MetricText& text);

// What changes between two scrapes of one report.
void write_live_metrics(MetricText& text, Duration sample_age,
                        std::span<const AlertmanagerHealth> alertmanagers);

}  // namespace rdmawatch
