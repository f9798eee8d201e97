#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "collectors/polled_file.h"
#include "collectors/source.h"
#include "model/node_snapshot.h"

namespace rdmawatch {

// The interface that the adapter itself has for a port. Its name is empty when there is none.
struct OwnNetdev {
  std::string name;
  std::optional<std::uint64_t> inode;  // of its folder, which keeps it through a rename
};

// While `known` still has its name, that is the answer, and the search is spared.
OwnNetdev own_netdev(const std::string& device_path, int port, const OwnNetdev& known);

// The interface that holds the port's addresses, which on RoCE may be a VLAN or a bond above its own.
std::string addressed_netdev(const PortSnapshot& port, const std::string& own);

// An interface's MTU, and whether it is up.
class NetdevLink {
 public:
  explicit NetdevLink(const Source& source);

  void read(std::uint64_t poll, Netdev& netdev);
  void close();

 private:
  const Source& source_;
  std::string folder_;
  PolledFile mtu_;
  PolledFile state_;
};

void read_arp_settings(const Source& source, Netdev& netdev);

}  // namespace rdmawatch
