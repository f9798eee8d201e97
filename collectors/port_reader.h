#pragma once

#include <string>
#include <vector>

#include "collectors/address_tables.h"
#include "collectors/counter_folder.h"
#include "collectors/counter_ledger.h"
#include "collectors/ethtool.h"
#include "collectors/netdev.h"
#include "collectors/polled_file.h"
#include "collectors/rdma_netlink.h"
#include "collectors/source.h"
#include "model/node_snapshot.h"

namespace rdmawatch {

// Reads one port: its state, traffic and transport counters at every poll, and the rest once a round or when
// the state changes. docs/performance.md counts what that asks of the hardware.
class PortReader {
 public:
  PortReader(const Source& source, int number);

  // Finds which files there are, without asking the hardware.
  void survey(const std::string& device_path, PortSnapshot& port);
  void find_netdev(const std::string& device_path);
  // Brings `port`, the outcome of the previous call, up to date. True when its MTU may have changed.
  bool read(Turn turn, RdmaNetlink& netlink, PortSnapshot& port);
  void close();
  // For when the device was away: what its counters gained meanwhile is no increase.
  void forget_readings() { ledger_.forget_readings(); }

  [[nodiscard]] const Status& ethtool_status() const { return ethtool_status_; }

 private:
  void read_link_layer(PortSnapshot& port) const;
  bool read_state(const Turn& turn, PortSnapshot& port);
  void read_link(const Turn& turn, PortSnapshot& port);
  void read_addresses(const Turn& turn, PortSnapshot& port);
  void read_netdev(const Turn& turn, PortSnapshot& port);
  void read_hw_counters(const Turn& turn, RdmaNetlink& netlink, CounterWriter& out);
  void read_counters(const Turn& turn, RdmaNetlink& netlink, PortSnapshot& port);

  const Source& source_;
  int number_;
  std::string path_;
  OwnNetdev own_netdev_;
  PolledFile state_;
  PolledFile physical_state_;
  PolledFile rate_;
  PolledFile lid_;
  PolledFile sm_lid_;
  NetdevLink netdev_link_;
  bool link_unsettled_ = false;
  SlotTable<PKey> pkeys_{"pkeys", read_pkey_slot};
  SlotTable<GidEntry> gids_{"gids", read_gid_slot};
  Backoff pkeys_backoff_;
  CounterFolder counters_;
  CounterFolder extended_counters_;
  CounterFolder hw_counters_;
  std::vector<Counter> netlink_counters_;
  Backoff netlink_backoff_;
  EthtoolStatistics ethtool_;
  Status ethtool_status_;
  CounterLedger ledger_;
};

}  // namespace rdmawatch
