#include "watched_node.h"

namespace rdmawatch {
namespace {

class CounterRules : public WatchedNode {
 protected:
  CounterRules() {
    add_infiniband();
    poll();
  }

  Lines run_job(Duration length, Measure measure, std::uint64_t per_second) {
    return run(length, [&] {
      count(Measure::TransmittedPackets, 100'000);
      count(Measure::ReceivedPackets, 100'000);
      count(measure, per_second);
    });
  }
  void drop_link() {
    take_down();
    run(2s);
    count(Measure::LinkDowns, 1);
    bring_up();
    run(60s);
  }
};

TEST_F(CounterRules, TransportErrorsAreALastingShareOfWhatIsSent) {
  for (const Measure measure :
       {Measure::AckTimeouts, Measure::SequenceNaksReceived, Measure::AdaptiveRetransmissions}) {
    EXPECT_THAT(run_job(50s, measure, 1000), finds("warning fabric transport_errors mlx5_0/1"));
    EXPECT_THAT(words(), mentions("1 %"));
    EXPECT_THAT(run_job(50s, measure, 0), silent());
  }
}

TEST_F(CounterRules, ASmallShareOrOneBurstIsNoTransportError) {
  run_job(115s, Measure::SequenceNaksReceived, 10);
  run_job(10s, Measure::SequenceNaksReceived, 50'000);
  run_job(120s, Measure::SequenceNaksReceived, 0);
  EXPECT_THAT(ever, silent());
}

TEST_F(CounterRules, CongestionIsOnlyInfo) {
  for (const Measure measure :
       {Measure::TransmitWaitTicks, Measure::CnpsReceived, Measure::PauseFramesReceived}) {
    EXPECT_THAT(run_job(60s, measure, 50'000'000), finds("info fabric congestion mlx5_0/1"));
    EXPECT_THAT(run_job(60s, measure, 10), silent());
  }
}

TEST_F(CounterRules, DiscardsWarnOnlyWhenTheyLast) {
  run_job(1s, Measure::TransmitDiscards, 5000);
  run(120s);
  EXPECT_THAT(ever, silent());
  EXPECT_THAT(run_job(60s, Measure::TransmitDiscards, 20), finds("warning fabric congestion mlx5_0/1"));
}

TEST_F(CounterRules, DiscardsAreSeenWithALongPollInterval) {
  Lines lines;
  for (int reading = 1; reading <= 40; ++reading) {
    if (reading % 10 == 0) count(Measure::TransmitDiscards, 1000);
    lines = poll(5s);
  }
  EXPECT_THAT(lines, finds("warning fabric congestion mlx5_0/1"));
}

TEST_F(CounterRules, LinkErrorsAreCountedByTheHour) {
  count(Measure::SymbolErrors, 120);
  EXPECT_THAT(poll(), finds("warning node link_errors mlx5_0/1"));
  count(Measure::SymbolErrors, 1);
  EXPECT_THAT(poll(30min), finds("critical node link_errors mlx5_0/1"));
  EXPECT_THAT(words(), mentions("121 symbol errors"));
  poll(31min);
  EXPECT_THAT(run(11s), silent());
  count(Measure::LinkRecoveries, 3);
  EXPECT_THAT(poll(), finds("warning node link_errors mlx5_0/1"));
}

TEST_F(CounterRules, LinkErrorsOutliveARestartButNotTheirHour) {
  count(Measure::SymbolErrors, 220);
  poll();
  restart();
  EXPECT_THAT(poll(50min), finds("critical node link_errors mlx5_0/1"));
  EXPECT_THAT(words(), mentions("220 symbol errors"));
  restart();
  EXPECT_THAT(poll(11min), silent());
}

TEST_F(CounterRules, OldRareOrTrainingErrorsAreNoLinkErrors) {
  port().measures[Measure::SymbolErrors]->total = 60'000;
  for (int hour = 0; hour < 48; ++hour) {
    count(Measure::SymbolErrors, 5);
    poll(1h);
  }
  count(Measure::LinkDowns, 1);
  count(Measure::SymbolErrors, 4000);
  run(30s);
  EXPECT_THAT(ever, silent());
}

TEST_F(CounterRules, ThresholdsCanBeSet) {
  policy.findings[Code::LinkErrors].thresholds["warning_per_hour"] = 0;
  EXPECT_THAT(poll(), silent());
  count(Measure::CrcErrors, 1);
  EXPECT_THAT(poll(), finds("warning node link_errors mlx5_0/1"));
}

TEST_F(CounterRules, ADropInBothStateAndCounterCountsOnce) {
  drop_link();
  drop_link();
  EXPECT_THAT(poll(), silent());
  drop_link();
  EXPECT_THAT(poll(), finds("warning node link_flapping mlx5_0/1"));
  EXPECT_THAT(words(), mentions("3 drops"));
}

TEST_F(CounterRules, ADropThatTheCounterShowsFirstCountsOnce) {
  count(Measure::LinkDowns, 1);
  poll();
  take_down();
  poll();
  EXPECT_EQ(saved.devices.at(0).ports.at(0).drops.size(), 1U);
}

TEST_F(CounterRules, FlappingOutlivesARebootAndEndsAfterADay) {
  count(Measure::LinkDowns, 4);
  poll();
  reboot(1h);
  poll();
  count(Measure::LinkDowns, 1);
  EXPECT_THAT(poll(), finds("critical node link_flapping mlx5_0/1"));
  EXPECT_THAT(once(), finds("critical node link_flapping mlx5_0/1"));
  poll(25h);
  EXPECT_THAT(run(6s), silent());
}

TEST_F(CounterRules, RebootsAndReplacedAdaptersAreNoFlapping) {
  for (int boots = 0; boots < 6; ++boots) {
    reboot(10s);
    take_down();
    poll();
    count(Measure::LinkDowns, 1);
    poll();
    bring_up();
    poll();
  }
  EXPECT_THAT(run(5s), silent());
  count(Measure::LinkDowns, 5);
  EXPECT_THAT(poll(), finds("critical node link_flapping mlx5_0/1"));
  device().node_guid = 0x999;
  EXPECT_THAT(run(6s), silent());
}

TEST_F(CounterRules, ACounterAtItsCeilingIsInfo) {
  port().counters = {{.name = "link_downed", .value = 254}};
  EXPECT_THAT(poll(), silent());
  port().counters = {{.name = "link_downed", .value = 255, .saturated = true}};
  EXPECT_THAT(poll(), finds("info node counter_saturated mlx5_0/1"));
  EXPECT_THAT(words(), mentions("link_downed is at 255"));
}

}  // namespace
}  // namespace rdmawatch
