#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "mesh/member.h"
#include "model/result.h"

namespace rdmawatch {

inline constexpr std::size_t kMaxPeersFileBytes = std::size_t{8} << 20U;

// A host list a line, or Prometheus file_sd in JSON or YAML. The port of a file_sd target is the one to
// scrape, so it is dropped. The members come in the file's order.
Result<MemberList> parse_peers_file(std::string_view text, std::string_view path, std::uint16_t mesh_port);
Result<MemberList> read_peers_file(const std::string& path, std::uint16_t mesh_port);

}  // namespace rdmawatch
