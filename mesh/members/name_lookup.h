#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "mesh/member.h"
#include "model/result.h"

// Look-ups can take many seconds: keep them off the event loop. Addresses come in their usual spelling.
namespace rdmawatch {

Result<std::vector<std::string>> addresses_of(const std::string& host);
// Empty when the address has no name.
std::string name_of_address(const std::string& address);
std::vector<std::string> interface_addresses();

// A member for every A and AAAA record, named by its address.
Result<MemberList> members_in_dns(const std::string& name, std::uint16_t mesh_port);

}  // namespace rdmawatch
