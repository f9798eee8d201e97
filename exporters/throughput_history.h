#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>

#include "model/node_snapshot.h"

namespace rdmawatch {

// Each port's recent rates, so that the status page has sparklines from the moment it is opened.
class ThroughputHistory {
 public:
  static constexpr Duration kSpan = 5min;

  void add(const NodeSnapshot& snapshot);
  // The document of /api/v1/throughput.
  [[nodiscard]] std::string json(Instant now) const;

 private:
  struct Reading {
    Instant time;
    std::uint64_t received = 0;
    std::uint64_t transmitted = 0;
  };
  struct Track {
    std::string device;
    int port = 0;
    bool in_bytes = true;  // else in packets, as on a driver that counts no bytes
    std::deque<Reading> readings;

    void add(const Reading& reading);
  };

  std::map<PortId, Track> tracks_;
};

}  // namespace rdmawatch
