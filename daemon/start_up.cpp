#include "daemon/start_up.h"

#include <algorithm>

#include <fmt/format.h>

#include "exporters/fabric_ports.h"
#include "exporters/terminal.h"
#include "model/text.h"

namespace rdmawatch {
namespace {

constexpr Duration kFirstHeartbeats = 10s;
// Besides a finding's hold time. Loss on a path takes the longest to show.
constexpr Duration kRetestWithMesh = 30s;
constexpr int kRetestPolls = 5;

}  // namespace

std::string awaited_at_start(const Report& report, const std::vector<Finding>& interrupted,
                             const Policy& policy, Duration uptime) {
  const Duration retest = kRetestPolls * policy.poll_interval + (report.mesh.enabled ? kRetestWithMesh : 0s);
  std::vector<std::string> awaited;
  for (const Finding& finding : interrupted) {
    if (policy.enabled(finding.code) && uptime < policy.hold(finding.code) + retest)
      awaited.push_back(headline(finding));
  }
  if (!awaited.empty()) {
    return fmt::format("The daemon has restarted, and is looking again for what it had found: {}.",
                       list_in_words(awaited, 2));
  }
  const auto& ports = report.mesh.ports;  // empty until the first report has reached the mesh
  const bool beats = ports.empty() || std::ranges::count(ports, "", &MeshPortView::left_out) > 0;
  const bool unheard = beats && report.mesh.members > 0 && uptime < kFirstHeartbeats;
  return unheard && !FabricPorts(report).untested.empty() ? "The first heartbeats have no result yet." : "";
}

}  // namespace rdmawatch
