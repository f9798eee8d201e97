#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "collectors/device_list.h"
#include "collectors/pci.h"
#include "collectors/port_reader.h"
#include "collectors/source.h"
#include "model/node_snapshot.h"

namespace rdmawatch {

struct DeviceReading {
  DeviceSnapshot device;  // without its id and name
  Status ethtool;
};

// Reads one device and its ports. Any call may block for as long as the firmware does.
class DeviceReader {
 public:
  explicit DeviceReader(Source source);
  DeviceReader(const DeviceReader&) = delete;
  DeviceReader& operator=(const DeviceReader&) = delete;

  void read(const DevicePlace& place, unsigned polls_in_round, bool thorough);
  // Whether read_verbs() should follow. It is slow, so what read() found can be passed on first.
  [[nodiscard]] bool verbs_due() const { return verbs_due_; }
  void read_verbs();
  // Closes every descriptor of a device that has gone, and keeps the increases for its return.
  void put_away();

  [[nodiscard]] const DeviceReading& reading() const { return reading_; }

 private:
  void close();
  void read_identity();
  void read_labels();
  bool survey_due(const Turn& turn);
  void survey();
  void read_pci(const Turn& turn);

  Source source_;
  DevicePlace place_;
  std::uint64_t polls_ = 0;
  int early_surveys_ = 0;
  std::uint64_t changes_surveyed_ = 0;
  bool verbs_due_ = false;
  std::map<int, PortReader> ports_;
  CounterFolder counters_;
  PciErrors pci_errors_;
  RdmaNetlink netlink_;
  DeviceReading reading_;
};

}  // namespace rdmawatch
