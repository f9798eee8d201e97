#include <sys/resource.h>

#include "fake_node.h"

namespace rdmawatch {
namespace {

class PolledPort : public FakeNode {
 protected:
  PolledPort() { add_device("mlx5_0"); }

  void set(const FileTexts& files) const { write(port_path("mlx5_0"), files); }
  void fill_table(const std::string& folder, int slots, const std::string& text) const {
    for (int slot = 0; slot < slots; ++slot) set({{folder + '/' + std::to_string(slot), text}});
  }

  std::map<std::string, int> reads_in(const std::string& folder, unsigned polls) {
    ReadCounter counter;
    counter.watch(at(port_path("mlx5_0") + folder));
    for (; polls > 0; --polls) {
      poll();
      counter.take();
    }
    return counter.reads;
  }
};

TEST_F(PolledPort, TrafficShowsAtOnceAndErrorsWithinARound) {
  poll(3);
  set({{"counters/port_rcv_packets", "107"},
       {"hw_counters/local_ack_timeout_err", "2"},
       {"counters/symbol_error", "9"}});
  const PortSnapshot next = poll_port();
  EXPECT_EQ(next.measures[Measure::ReceivedPackets]->increase, 7U);
  EXPECT_EQ(next.measures[Measure::AckTimeouts]->increase, 2U);
  EXPECT_EQ(poll_port(kRound - 1).measures[Measure::SymbolErrors]->increase, 9U);

  auto reads = reads_in("counters", 3 * kRound);
  EXPECT_EQ(reads["port_rcv_packets"], 3 * kRound);
  EXPECT_EQ(reads["symbol_error"], 3);
}

TEST_F(PolledPort, OfHwCountersOnlyErrorsOutsideTheTransportWaitForTheirTurn) {
  set({{"hw_counters/out_of_sequence", "0"},
       {"hw_counters/rnr_nak_retry_err", "0"},
       {"hw_counters/np_cnp_sent", "0"},
       {"hw_counters/rx_icrc_encapsulated", "0"}});
  poll(3);
  auto reads = reads_in("hw_counters", kRound);
  for (const char* name : {"out_of_sequence", "rnr_nak_retry_err", "np_cnp_sent"})
    EXPECT_EQ(reads[name], kRound) << name;
  EXPECT_EQ(reads["rx_icrc_encapsulated"], 1);
}

TEST_F(PolledPort, AFileThatIsReplacedIsOpenedAgain) {
  const std::filesystem::path folder = at(port_path("mlx5_0") + "counters");
  poll(3);
  for (const char* name : {"port_rcv_packets", "symbol_error"}) {
    std::ofstream(at("draft")) << "777\n";
    std::filesystem::rename(at("draft"), folder / name);
  }
  EXPECT_EQ(counter_value(poll_port(), "port_rcv_packets"), 777U);
  EXPECT_EQ(counter_value(poll_port(kRound - 1), "symbol_error"), 777U);
}

TEST_F(PolledPort, AFileThatIsMovedAsideGivesWayToItsSuccessor) {
  poll(3);
  std::filesystem::rename(at(port_path("mlx5_0") + "state"), at("aside"));
  poll();
  set({{"state", "1: DOWN"}});
  EXPECT_EQ(poll_port().state, PortState::Down);
}

TEST(Schedule, ARoundTakesAtMostTenSeconds) {
  EXPECT_EQ(polls_per_round(100ms), 10U);
  EXPECT_EQ(polls_per_round(1s), 10U);
  EXPECT_EQ(polls_per_round(3s), 3U);
  EXPECT_EQ(polls_per_round(60s), 1U);
}

TEST_F(PolledPort, AChangeOfStateRenewsEverything) {
  poll(3);
  set({{"state", "2: INIT"},
       {"sm_lid", "0x0"},
       {"link_layer", "Ethernet"},
       {"rate", "100 Gb/sec (1X NDR)"},
       {"counters/symbol_error", "4"}});
  const PortSnapshot port = poll_port();
  EXPECT_EQ(port.state, PortState::Init);
  EXPECT_EQ(port.sm_lid, 0U);
  EXPECT_EQ(port.link_layer, LinkLayer::Ethernet);
  EXPECT_EQ(port.rate->lanes, 1);
  EXPECT_EQ(counter_value(port, "symbol_error"), 4U);
}

TEST_F(PolledPort, AFileThatKeepsFailingIsReadEverLessOftenAndCanRecover) {
  set({{"counters/port_rcv_packets", "N/A (no PMA)"}});
  EXPECT_LE(reads_in("counters", 200)["port_rcv_packets"], 8);
  EXPECT_EQ(counter_value(poll_port(), "symbol_error"), 0U);
  set({{"counters/port_rcv_packets", "5"}});
  EXPECT_EQ(counter_value(poll_port(Backoff::kLongestPause), "port_rcv_packets"), 5U);
}

TEST_F(PolledPort, AStateThatWasUnreadableForLongIsKnownAgainWithinThreePolls) {
  set({{"state", "garbled"}});
  EXPECT_FALSE(poll_port(100).state);
  set({{"state", "4: ACTIVE"}});
  EXPECT_TRUE(poll_port(3).active());
}

TEST_F(PolledPort, AValueThatCanNoLongerBeReadIsAbsent) {
  poll();
  std::filesystem::remove(at(port_path("mlx5_0") + "counters/port_rcv_packets"));
  const PortSnapshot port = poll_port();
  EXPECT_FALSE(counter_value(port, "port_rcv_packets"));
  EXPECT_FALSE(port.measures[Measure::ReceivedPackets]);
}

TEST_F(PolledPort, ACounterThatAppearsIsFound) {
  poll(5);
  set({{"hw_counters/brand_new", "3"}});
  EXPECT_EQ(counter_value(poll_port(kSettingsRounds * kRound), "brand_new"), 3U);
}

TEST_F(PolledPort, TheFileThatFillsTheCacheOfMlx5IsReadFirstAndAlways) {
  set({{"hw_counters/rx_write_requests", "1"}, {"hw_counters/duplicate_request", "1"}});
  EXPECT_EQ(poll_port().counters.at(0).name, "rx_write_requests");
  EXPECT_EQ(reads_in("hw_counters", kRound)["rx_write_requests"], kRound);
}

TEST_F(PolledPort, OfTooManyCountersThoseThatRulesUseAreKept) {
  fill_table("hw_counters", kMostCountersInFolder + 5, "1");
  const PortSnapshot port = poll_port();
  EXPECT_EQ(port.counters.size(), kMostCountersInFolder + 2);
  EXPECT_TRUE(port.measures[Measure::AckTimeouts]);
}

TEST_F(PolledPort, FewPKeySlotsAreReadYetEveryChangeIsSeen) {
  constexpr int kSlots = 16;
  fill_table("pkeys", kSlots, "0x0000");
  set({{"pkeys/0", "0x800b"}, {"pkeys/1", "0x7fff"}});
  EXPECT_EQ(poll_port().pkeys, (std::vector<PKey>{0x800b, 0x7fff}));
  EXPECT_EQ(reads_in("pkeys", kRound).size(), 4U);

  set({{"pkeys/0", "0x800c"}});
  EXPECT_EQ(poll_port(kRound).pkeys, (std::vector<PKey>{0x800c, 0x7fff}));
  set({{"pkeys/13", "0x8001"}});
  EXPECT_EQ(poll_port(kSlots * kRound).pkeys, (std::vector<PKey>{0x800c, 0x7fff, 0x8001}));
  EXPECT_EQ(poll_port().pkey_indexes, (std::vector<int>{0, 1, 13}));
}

TEST_F(PolledPort, APKeyTableThatFailsIsUnknownAndLeftAlone) {
  fill_table("pkeys", 16, "N/A");
  EXPECT_FALSE(poll_port().pkeys);
  auto reads = reads_in("pkeys", 60 * kRound);
  EXPECT_EQ(reads.size(), 2U);
  EXPECT_LE(reads["0"], 12);
}

TEST_F(PolledPort, AGidThatMovesIsFollowedToItsInterface) {
  fill_table("gids", 8, "0000:0000:0000:0000:0000:0000:0000:0000");
  const auto set_gid = [this](const std::string& slot, const char* gid, const char* netdev) {
    set({{"gids/" + slot, gid}, {"gid_attrs/types/" + slot, "RoCE v2"}, {"gid_attrs/ndevs/" + slot, netdev}});
  };
  set({{"link_layer", "Ethernet"}});
  set_gid("1", "0000:0000:0000:0000:0000:ffff:0a00:0001", "eth0");
  EXPECT_EQ(poll_port().netdev->name, "eth0");
  set_gid("1", "0000:0000:0000:0000:0000:0000:0000:0000", "");
  set_gid("7", "0000:0000:0000:0000:0000:ffff:0a00:0002", "eth0.5");
  const PortSnapshot port = poll_port(kRound);
  ASSERT_EQ(port.gids->size(), 1U);
  EXPECT_EQ(port.gids->at(0).index, 7);
  EXPECT_EQ(port.netdev->name, "eth0.5");
}

TEST_F(PolledPort, ItsInterfaceIsFollowedWhenTheNameHasPassedToAnother) {
  const std::string folder = device_path("mlx5_0") + "device/net/";
  write(folder, {{"ib0/dev_port", "0"}, {"ib1/dev_port", "1"}});
  EXPECT_EQ(poll_port(kRound).netdev->name, "ib0");

  std::filesystem::rename(at(folder + "ib0"), at(folder + "ib2"));
  std::filesystem::rename(at(folder + "ib1"), at(folder + "ib0"));
  EXPECT_EQ(poll_port((kSettingsRounds + 1) * kRound).netdev->name, "ib2");
  std::filesystem::remove_all(at(folder + "ib2"));
  EXPECT_FALSE(poll_port((kSettingsRounds + 1) * kRound).netdev);
}

class DescriptorLimit {
 public:
  explicit DescriptorLimit(rlim_t most) {
    ::getrlimit(RLIMIT_NOFILE, &before_);
    const rlimit lowered{most, before_.rlim_max};
    EXPECT_EQ(::setrlimit(RLIMIT_NOFILE, &lowered), 0);
  }
  DescriptorLimit(const DescriptorLimit&) = delete;
  DescriptorLimit& operator=(const DescriptorLimit&) = delete;
  ~DescriptorLimit() { ::setrlimit(RLIMIT_NOFILE, &before_); }

 private:
  rlimit before_{};
};

TEST_F(PolledPort, MoreFilesThanDescriptorsAreAllRead) {
  fill_table("hw_counters", 200, "1");
  const DescriptorLimit limit(64);
  EXPECT_EQ(poll_port(kRound + 1).counters.size(), 203U);
}

TEST_F(PolledPort, WithNoDescriptorLeftItKeepsItsStateAndTheCollectorSaysSo) {
  poll(5);
  std::optional<NodeSnapshot> starved;
  {
    const DescriptorLimit limit(0);
    starved = poll();
  }
  EXPECT_EQ(starved->devices.at(0).ports.at(0).state, PortState::Active);
  EXPECT_EQ(starved->collectors.back().error, "this process is out of descriptors or memory");
  EXPECT_TRUE(poll().collectors.back().succeeded);
}

}  // namespace
}  // namespace rdmawatch
