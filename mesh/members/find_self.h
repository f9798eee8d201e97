#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "mesh/member.h"

namespace rdmawatch {

// What this node may be listed as.
struct NodeIdentity {
  std::string node_name;
  std::string host_name;
  std::vector<std::string> addresses;  // those that the mesh listens on
  std::uint16_t port = 0;
};

struct NameService {
  std::function<std::vector<std::string>(const std::string& host)> addresses_of;
  std::function<std::string(const std::string& address)> name_of;
};

// This node's name in the list, from the spelling of its entries alone.
std::optional<std::string> find_self(const MemberList& members, const NodeIdentity& identity);

// For a list that knows this node by an alias. Every node of a fleet does this, so it resolves a few hundred
// names at most, the likeliest first.
std::optional<std::string> find_self_by_lookup(const MemberList& members, const NodeIdentity& identity,
                                               const NameService& names);

}  // namespace rdmawatch
