#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// /etc/machine-id is copied with an image, the DMI UUID is readable by root alone, and adapters get lost or
// replaced. So a machine's id lists digests of every mark that could be read, and ids are not compared with
// ==.
namespace rdmawatch {

std::string read_machine_id(const std::string& sysfs, const std::vector<std::uint64_t>& node_guids);

// The best kind of mark that both ids have decides: the DMI UUID, then Ethernet addresses, then node GUIDs.
// One mark in common is enough. With no such kind in common, all that is known is whether they were read from
// the same sysfs tree.
enum class MachineMatch : std::uint8_t { Same, Other, SameTree, OtherTree };
MachineMatch match_machines(std::string_view left, std::string_view right);

// Whether what was stored under one id applies under the other.
bool same_machine(std::string_view left, std::string_view right);

}  // namespace rdmawatch
