#include "diagnosis/mesh/mesh_rules.h"

namespace rdmawatch {

MeshVerdict judge_mesh(const MeshView& view, const Policy& /*policy*/, Instant /*now*/) {
  MeshVerdict verdict;
  for (const MeshPortView& port : view.ports) {
    verdict.ports.push_back({.id = port.facts.id, .reaches_peer = port.tally.last_completed.has_value()});
  }
  return verdict;
}

}  // namespace rdmawatch
