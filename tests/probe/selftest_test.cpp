#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "probe/selftest/selftest_report.h"

namespace rdmawatch {
namespace {

using testing::HasSubstr;

constexpr std::uint64_t kSelftestBytes = 60'000'000'000;  // 384 Gb/s for 1.25 s

// Two InfiniBand nodes, on which all is as assumed.
SelftestEvidence expected_evidence() {
  SelftestEvidence evidence;
  for (const char* name : {"gpu1", "gpu2"}) {
    SelftestPort port{.name = "mlx5_0/1", .driver = "mlx5_core", .link_layer = "InfiniBand"};
    for (const char* measure : {"received_bytes", "transmitted_bytes", "received_packets",
                                "transmitted_packets", "ack_timeouts", "link_downs", "symbol_errors"})
      port.measures[measure] = 1000;
    port.times = ReadTimes{.polls = 60,
                           .mean_poll = 3ms,
                           .hw_counter_files = 25,
                           .hw_counters_in_batch = 25,
                           .lifespan_milliseconds = 10};
    SelftestNode node{.node = name, .own_sysfs = true, .poll_interval = 1s, .ports = {port}};
    node.signal_values = {{"temperature", "asic", 60}, {"bit_errors", "", 1e-9}, {"modules", "", 0.001}};
    evidence.before.push_back(node);
    for (const std::string direction : {"received", "transmitted"}) {
      node.ports[0].measures[direction + "_bytes"] += kSelftestBytes;
      node.ports[0].measures[direction + "_packets"] += kSelftestBytes / 4096;
    }
    evidence.after.push_back(node);
    evidence.load.ports.push_back({name, {.device = "mlx5_0", .port = 1, .mtu = 4096}, {.line = 397e9}});
  }
  const LoadFigures figures{384e9, {3us, true, 3500ns, 156250}};
  evidence.load.trials.push_back({.ports = {0, 1}, .sent = {figures, figures}});
  evidence.load.rounds = 1;
  for (const StepKind kind : {StepKind::Settings, StepKind::RdmaAddress, StepKind::SmallWrite,
                              StepKind::FullWrite, StepKind::SaQuery, StepKind::Multicast})
    evidence.steps.push_back({kind, StepResult::Passed, "mlx5_0", 1, "its detail"});
  return evidence;
}

// As "assumption node".
std::set<std::string> checks_that_are(TrialOutcome outcome, const SelftestEvidence& evidence) {
  std::set<std::string> found;
  for (const Assumption& assumption : judge_assumptions(evidence)) {
    for (const AssumptionCheck& check : assumption.checks) {
      if (check.outcome == outcome) found.insert(assumption.name + " " + check.node);
    }
  }
  return found;
}

SelftestReport selftest_report_of(const SelftestEvidence& evidence) {
  return {.nodes = evidence.before,
          .assumptions = judge_assumptions(evidence),
          .loaded = !evidence.load.trials.empty()};
}

void make_roce(SelftestEvidence& evidence) {
  for (SelftestNode& node : evidence.before) node.ports[0].link_layer = "Ethernet";
}

std::uint64_t& later_total(SelftestEvidence& evidence, const char* measure) {
  return evidence.after[1].ports[0].measures.at(measure);
}

struct SelftestCase {
  std::string check;
  std::function<void(SelftestEvidence&)> change;
};

TEST(Selftest, OnlyTheOtherLinkLayerIsNotTried) {
  SelftestEvidence evidence = expected_evidence();
  EXPECT_THAT(checks_that_are(TrialOutcome::NotTried, evidence),
              testing::ElementsAre("roce_addressing gpu1"));
  EXPECT_EQ(selftest_report_of(evidence).exit_code(), 0);
  make_roce(evidence);
  EXPECT_THAT(checks_that_are(TrialOutcome::NotTried, evidence),
              testing::ElementsAre("infiniband_addressing gpu1", "subnet_administrator gpu1"));
}

TEST(Selftest, EachAssumptionCanBeContradictedAlone) {
  const std::vector<SelftestCase> cases{
      {"infiniband_addressing gpu1", [](auto& e) { e.steps[0].result = StepResult::Failed; }},
      {"infiniband_addressing gpu1", [](auto& e) { e.steps[3].result = StepResult::Failed; }},
      {"roce_addressing gpu1",
       [](auto& e) {
         make_roce(e);
         e.steps[2].result = StepResult::Failed;
       }},
      {"rdma_cm gpu1", [](auto& e) { e.steps[1].result = StepResult::Note; }},
      {"subnet_administrator gpu1", [](auto& e) { e.steps[5].result = StepResult::Note; }},
      {"counters gpu2", [](auto& e) { e.before[1].ports[0].measures.erase("link_downs"); }},
      {"byte_counters gpu2", [](auto& e) { later_total(e, "transmitted_bytes") /= 4; }},
      {"byte_counters gpu2", [](auto& e) { later_total(e, "received_bytes") *= 4; }},
      {"packet_counters gpu2", [](auto& e) { later_total(e, "received_packets") = 1000; }},
      {"counter_batch gpu2", [](auto& e) { e.before[1].ports[0].times->hw_counters_in_batch = 24; }},
      {"counter_batch gpu2", [](auto& e) { e.before[1].ports[0].times->batch_error = "too long"; }},
      {"counter_cache gpu2", [](auto& e) { e.before[1].ports[0].times->lifespan_milliseconds = 1000; }},
      {"firmware_cost gpu2", [](auto& e) { e.before[1].ports[0].times->mean_poll = 60ms; }},
      {"timestamps gpu2", [](auto& e) { e.load.trials[0].sent[1].latency.by_adapter_clock = false; }},
      {"timestamps gpu2", [](auto& e) { e.load.trials[0].sent[1].latency.round_trip = 3ns; }},
      {"bandwidth gpu2", [](auto& e) { e.load.trials[0].sent[1].bits_per_second = 300e9; }},
      {"bandwidth gpu2", [](auto& e) { e.load.trials[0].sent[1].bits_per_second = 450e9; }},
      {"signal_units gpu2", [](auto& e) { e.after[1].signal_values[0].value = 60000; }},
  };
  std::set<std::string> covered;
  for (const SelftestCase& each : cases) {
    SelftestEvidence evidence = expected_evidence();
    each.change(evidence);
    EXPECT_THAT(checks_that_are(TrialOutcome::Contradicted, evidence), testing::ElementsAre(each.check));
    EXPECT_EQ(selftest_report_of(evidence).exit_code(), 1);
    const std::string name = each.check.substr(0, each.check.find(' '));
    EXPECT_THAT(selftest_text(selftest_report_of(evidence)), HasSubstr("Contradicted: " + name + "."));
    covered.insert(name);
  }
  EXPECT_EQ(covered.size(), judge_assumptions(expected_evidence()).size());
}

TEST(Selftest, WhatWasNotExercisedIsNotTried) {
  const std::vector<SelftestCase> cases{
      {"infiniband_addressing gpu1", [](auto& e) { e.steps[3].result = StepResult::Skipped; }},
      {"infiniband_addressing gpu1", [](auto& e) { e.steps[3].device = "mlx5_1"; }},
      {"infiniband_addressing gpu1", [](auto& e) { e.steps = {{StepKind::Tcp, StepResult::Failed}}; }},
      {"byte_counters gpu2", [](auto& e) { later_total(e, "received_bytes") = 5; }},
      {"byte_counters gpu2", [](auto& e) { e.after[1].ports.clear(); }},
      {"byte_counters gpu2",
       [](auto& e) {
         e.forced = true;
         later_total(e, "received_bytes") *= 4;
       }},
      {"packet_counters gpu2", [](auto& e) { e.load.ports[0].facts.mtu = 0; }},
      {"firmware_cost gpu2", [](auto& e) { e.before[1].ports[0].driver = "rxe"; }},
      {"firmware_cost gpu2", [](auto& e) { e.before[1].ports[0].times.reset(); }},
      {"counters gpu2", [](auto& e) { e.before[1].own_sysfs = false; }},
      {"timestamps gpu2", [](auto& e) { e.load.trials[0].sent[1].latency = {3us, false, 3us, 0}; }},
      {"bandwidth gpu1", [](auto& e) { e.load.ports[1].limits = {.software = true}; }},
      {"signal_units gpu2", [](auto& e) { e.after[1].signal_values.clear(); }},
  };
  for (const SelftestCase& each : cases) {
    SelftestEvidence evidence = expected_evidence();
    each.change(evidence);
    EXPECT_THAT(checks_that_are(TrialOutcome::NotTried, evidence), testing::Contains(each.check));
    EXPECT_THAT(checks_that_are(TrialOutcome::Contradicted, evidence), testing::IsEmpty()) << each.check;
  }
}

TEST(Selftest, TheNarrowerEndSetsTheLimit) {
  SelftestEvidence evidence = expected_evidence();
  evidence.load.ports[1].limits.pcie = 200e9;
  for (LoadFigures& sent : evidence.load.trials[0].sent) sent.bits_per_second = 190e9;
  EXPECT_THAT(checks_that_are(TrialOutcome::Confirmed, evidence),
              testing::IsSupersetOf({"bandwidth gpu1", "bandwidth gpu2"}));
}

TEST(Selftest, WithNoLoadItDidNotRunAndTheReasonStaysText) {
  SelftestEvidence evidence = expected_evidence();
  evidence.load.trials.clear();
  evidence.load.ports[1].refusal = "a job\x1b[2J";
  const SelftestReport report = selftest_report_of(evidence);
  EXPECT_EQ(report.exit_code(), 3);
  EXPECT_THAT(selftest_text(report), HasSubstr("not tried     gpu2 mlx5_0/1: not loaded: a job"));
  EXPECT_THAT(selftest_text(report), testing::Not(HasSubstr("\x1b")));
}

TEST(Selftest, AnAnswerKeepsItsFiguresAndOneWithNoIntervalIsRefused) {
  SelftestNode node = expected_evidence().before[0];
  node.ports[0].times->reads["state"] = 500ms;
  const auto read = read_json<SelftestNode>(Json(node), "answer");
  ASSERT_TRUE(read);
  EXPECT_EQ(read->ports[0].measures, node.ports[0].measures);
  EXPECT_EQ(read->ports[0].times->reads, node.ports[0].times->reads);
  node.poll_interval = {};
  EXPECT_FALSE(read_json<SelftestNode>(Json(node), "answer"));
}

}  // namespace
}  // namespace rdmawatch
