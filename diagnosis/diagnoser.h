#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/finding.h"
#include "model/maintenance.h"
#include "model/mesh_view.h"
#include "model/node_snapshot.h"
#include "model/policy.h"
#include "model/port_assessment.h"
#include "state/node_history.h"

namespace rdmawatch {

struct Diagnosis {
  std::vector<Finding> findings;  // the worst first
  std::vector<PortAssessment> assessments;
  std::vector<MissingPort> missing_ports;
  std::vector<Finding> started;  // in this update; also those whose severity, scope or culprit changed
  std::vector<Finding> cleared;
  std::optional<Instant> due;          // update again by then: a hold or clear time runs out
  std::optional<NodeHistory> history;  // set when it has changed, to be saved
  Maintenance maintenance;             // with the names that its devices have now
};

struct DiagnoserState;

// Turns readings over time into findings. It reads no clock and does no I/O.
class Diagnoser {
 public:
  Diagnoser(std::string node, Policy policy);
  ~Diagnoser();
  Diagnoser(const Diagnoser&) = delete;
  Diagnoser& operator=(const Diagnoser&) = delete;

  void restore(NodeHistory history);  // once; after some updates if the state file could not be read at first
  void set_policy(Policy policy);
  void set_retirements(Retirements retirements);
  // The driver is being reloaded until then. Meanwhile and afterwards the node is judged as one that boots.
  void set_released_until(std::optional<Instant> until);
  // The windows that are open at the next update.
  void set_maintenance(Maintenance windows);
  // A bandwidth test loads this port now. What its counters gain from that is no job's, and no finding.
  void note_test_load(PortId port, Instant now);
  // Call it for each new snapshot, and with the same one again when the mesh has news or `due` has come.
  Diagnosis update(const NodeSnapshot& snapshot, const MeshView& mesh, Moment now);

 private:
  std::unique_ptr<DiagnoserState> state_;
};

// Judges a single reading, with no earlier counters and no hold times.
Diagnosis diagnose_once(const std::string& node, const NodeSnapshot& snapshot, const Policy& policy,
                        NodeHistory history = {}, Retirements retirements = {},
                        std::optional<Instant> released_until = {}, Maintenance maintenance = {});

}  // namespace rdmawatch
