#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "collectors/source.h"
#include "model/node_snapshot.h"

struct nlmsghdr;

namespace rdmawatch {

// The host's addresses and routing rules, read once for all ports.
struct Routing {
  std::multimap<std::string, InterfaceAddress> addresses;  // by interface
  // On another tree than this machine's, addresses are known only from GIDs, and their subnets from these.
  std::multimap<std::string, InterfaceAddress> subnets;
  std::optional<std::vector<InterfaceAddress>> rule_sources;
  std::set<std::string> in_vrf;
  std::string default_interface;

  // Fills in the addresses of the port's interface, and how it is routed.
  void describe(PortSnapshot& port) const;
};

Routing read_routing(const Source& source);
// The source addresses for which a rule, as RTM_GETRULE gives it, chooses a table.
std::optional<InterfaceAddress> source_of_rule(const nlmsghdr& message);

}  // namespace rdmawatch
