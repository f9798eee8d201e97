#include "diagnosis/mesh/mesh_rules.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "diagnosis/mesh/path_rules.h"
#include "diagnosis/mesh/peer_rules.h"
#include "diagnosis/mesh/port_rules.h"
#include "diagnosis/mesh/quality_rules.h"
#include "diagnosis/mesh/witnesses.h"

namespace rdmawatch {
namespace {

MeshPortVerdict judge_mesh_port(const PortSurvey& survey, std::vector<Finding>& findings) {
  MeshPortVerdict verdict{.id = survey.local().id, .reaches_peer = survey.reaches_peer()};
  if (!survey.local().active) {
    verdict.lost_with = lost_together(survey);
    return verdict;
  }
  verdict.unconnected = is_unconnected(survey);
  if (verdict.unconnected || (!verdict.reaches_peer && judge_cut_off_port(survey, findings))) return verdict;
  for (const Contact& contact : survey.contacts) {
    (contact.up() ? judge_working_path : judge_lost_path)(survey, contact, findings);
  }
  return verdict;
}

// A split is seen on each path that crosses it, and with cross-rail probing a port has two paths to a peer.
void drop_repeats(std::vector<Finding>& findings) {
  std::set<std::tuple<Code, std::string, std::optional<int>, std::string>> seen;
  std::erase_if(findings, [&seen](const Finding& finding) {
    return !seen.emplace(finding.code, finding.device, finding.port, finding.peer).second;
  });
}

}  // namespace

MeshVerdict judge_mesh(const MeshView& view, const Policy& policy, Instant now) {
  MeshVerdict verdict;
  if (!view.enabled) return verdict;
  for (const MeshPortView& port : view.ports) {
    if (!port.left_out.empty()) continue;
    verdict.ports.push_back(judge_mesh_port(survey_port(view, policy, port, now), verdict.findings));
  }
  judge_agents(view, now, verdict.findings);
  judge_inventory(view, verdict.findings);
  drop_repeats(verdict.findings);
  return verdict;
}

}  // namespace rdmawatch
