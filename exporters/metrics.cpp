#include "exporters/metrics.h"

#include <cstddef>
#include <set>
#include <tuple>
#include <vector>

#include "exporters/report_lookup.h"
#include "model/catalogue.h"
#include "model/version.h"

namespace rdmawatch {
namespace {

// The worst come first, so those are kept; and the first of each kind, so that no alert goes missing.
std::vector<const Finding*> exported_findings(std::span<const Finding> findings) {
  constexpr std::size_t kMaxFindingSeries = 64;
  std::vector<const Finding*> exported;
  std::set<std::tuple<Code, Severity, Scope>> kinds;
  for (const Finding& finding : findings) {
    const bool new_kind = kinds.emplace(finding.code, finding.severity, finding.scope).second;
    if (new_kind || exported.size() < kMaxFindingSeries) exported.push_back(&finding);
  }
  return exported;
}

void write_findings(MetricText& text, std::span<const Finding> findings) {
  const std::vector<const Finding*> exported = exported_findings(findings);
  text.gauge("rdmawatch_finding", "1 while the finding holds.");
  for (const Finding* finding : exported) {
    text.sample(Labels()
                    .add("code", name_of(finding->code))
                    .add("severity", name_of(finding->severity))
                    .add("scope", name_of(finding->scope))
                    .add("device", finding->device)
                    .add("port", finding->port ? std::to_string(*finding->port) : "")
                    .add("peer", finding->peer)
                    .add("culprit", finding->culprit),
                1U);
  }
  text.gauge("rdmawatch_findings_omitted", "Findings that hold but have no series.")
      .sample({}, findings.size() - exported.size());
}

void write_collectors(MetricText& text, std::span<const CollectorStatus> collectors) {
  const auto labels = [](const CollectorStatus& collector) {
    return Labels().add("collector", collector.name).add("device", collector.device);
  };
  text.gauge("rdmawatch_collector_success", "1 when the collector's latest read worked, else 0.");
  for (const CollectorStatus& collector : collectors) text.sample(labels(collector), collector.succeeded);
  text.gauge("rdmawatch_collector_duration_seconds", "How long that read took.");
  for (const CollectorStatus& collector : collectors) {
    text.sample(labels(collector), to_seconds(collector.duration));
  }
}

}  // namespace

void write_report_metrics(MetricText& text, const Report& report) {
  text.gauge("rdmawatch_build_info", "Always 1; the label gives the release.")
      .sample(Labels().add("version", version()), 1U);
  text.gauge("rdmawatch_node_info", "Always 1; the node's own name, and its name in the peer list.")
      .sample(Labels().add("node", report.node).add("member", member_name(report)), 1U);
  text.gauge("rdmawatch_notices", "Troubles of the daemon itself, which the status page lists.")
      .sample({}, report.notices.size());
  write_findings(text, report.findings);
  write_port_metrics(text, report);
  write_mesh_metrics(text, report.mesh);
  write_collectors(text, report.snapshot.collectors);
}

void write_live_metrics(MetricText& text, Duration sample_age,
                        std::span<const AlertmanagerHealth> alertmanagers) {
  text.gauge("rdmawatch_sample_age_seconds", "Time since the reading that this scrape shows.")
      .sample({}, to_seconds(sample_age));
  text.gauge("rdmawatch_alertmanager_up", "0 when the latest push to this Alertmanager failed, else 1.");
  for (const AlertmanagerHealth& alertmanager : alertmanagers) {
    text.sample(Labels().add("url", alertmanager.url), alertmanager.up);
  }
}

}  // namespace rdmawatch
