#include "exporters/verdict.h"

#include <gmock/gmock.h>

#include "sample_report.h"

namespace rdmawatch {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(NodeVerdict, IsHealthyOnlyWhenEveryFabricPortReachesAPeer) {
  Report report = sample_report(2);
  EXPECT_EQ(verdict_of(report).state, Health::Healthy);

  report.mesh.paths.pop_back();
  report.mesh.ports.back().left_out = "it has no LID";
  const Verdict verdict = verdict_of(report);
  EXPECT_EQ(verdict.state, Health::Untested);
  EXPECT_THAT(verdict.detail, HasSubstr("untested on mlx5_1/1: it has no LID"));

  report.assessments.back().role = PortRole::Auxiliary;
  EXPECT_EQ(verdict_of(report).state, Health::Healthy);
}

TEST(NodeVerdict, IsUnknownForAPortThatIsNotActiveWithNoFinding) {
  for (const std::optional<PortState> state : {std::optional(PortState::Down), {PortState::Init}, {}}) {
    Report report = sample_report(2);
    report.snapshot.devices[1].ports[0].state = state;
    report.findings = {sample_finding(Code::PortDown, Severity::Info)};
    const Verdict verdict = verdict_of(report);
    EXPECT_EQ(verdict.state, Health::Unknown);
    EXPECT_THAT(verdict.headline, HasSubstr("mlx5_1/1"));
  }
}

TEST(NodeVerdict, DoesNotTrustTheLastStateOfADeviceThatHangs) {
  Report report = sample_report();
  report.snapshot.devices[0].stalled_for = 3s;
  EXPECT_EQ(verdict_of(report).headline, "Cannot read mlx5_0/1");
}

TEST(NodeVerdict, DoubtsAFailedPathOnlyIfItHasWorked) {
  Report report = sample_report();
  add_sample_peer(report, "gpu9", PathState::Failed);
  EXPECT_EQ(verdict_of(report).state, Health::Healthy);
  report.mesh.paths.back().worked = true;
  EXPECT_EQ(verdict_of(report).state, Health::Unknown);
  EXPECT_THAT(verdict_of(report).detail, HasSubstr("gpu9"));
}

TEST(NodeVerdict, AMaintenanceExcusesOnlyWhatItCovers) {
  Report report = sample_report(2);
  report.maintenance = {{.device_id = "id of mlx5_0", .device = "mlx5_0", .remaining = 1h}};
  report.snapshot.devices[0].ports[0].state = PortState::Down;
  EXPECT_EQ(verdict_of(report).state, Health::Maintenance);
  report.snapshot.devices[1].ports[0].state = PortState::Down;
  EXPECT_EQ(verdict_of(report).headline, "Not active: mlx5_1/1");
}

TEST(NodeVerdict, NamesThisNodesOwnFaultBeforeAPeers) {
  Report report = sample_report();
  Finding theirs = sample_finding(Code::PeerIsolated);
  theirs.scope = Scope::Peer;
  theirs.culprit = theirs.peer = "gpu2";
  report.findings = {theirs};
  EXPECT_EQ(verdict_of(report).headline, "Peer gpu2 has a fault");
  EXPECT_THAT(verdict_of(report).detail, HasSubstr("Nothing points at this node"));

  report.findings[0].scope = Scope::Fabric;
  EXPECT_EQ(verdict_of(report).headline, "The fabric has a fault at gpu2");

  report.findings.push_back(sample_finding());
  EXPECT_EQ(verdict_of(report).headline, "This node has a fault: mlx5_0/1");
  EXPECT_THAT(verdict_of(report).detail, Not(HasSubstr("Nothing points")));
}

}  // namespace
}  // namespace rdmawatch
