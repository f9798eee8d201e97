#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace rdmawatch {

struct Member {
  std::string name;  // as the list spells it, with its port if it gives one
  std::string host;
  std::uint16_t port = 0;

  bool operator==(const Member&) const = default;
};

// In natural order of the names, without duplicates. Every node must derive the same order.
using MemberList = std::vector<Member>;

}  // namespace rdmawatch
