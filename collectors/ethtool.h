#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "model/node_snapshot.h"
#include "model/result.h"

namespace rdmawatch {

// On Ethernet, link errors and pause frames are counted by the network interface and not by the RDMA port.
// Of its statistics, which can be thousands, this keeps those that the counter table names.
class EthtoolStatistics {
 public:
  Status read(const std::string& netdev);
  void clear() { *this = {}; }
  [[nodiscard]] const std::vector<Counter>& counters() const { return counters_; }

 private:
  Status read_values(int socket, const std::string& netdev);
  Status find_names(int socket, const std::string& netdev, std::uint32_t count);

  std::string netdev_;
  std::uint32_t count_ = 0;
  std::vector<Counter> counters_;
  std::vector<std::size_t> positions_;  // of each counter in the interface's list
};

}  // namespace rdmawatch
