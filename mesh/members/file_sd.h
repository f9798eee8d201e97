#pragma once

#include <cstdint>
#include <string_view>

#include "mesh/member.h"
#include "model/result.h"

// Prometheus's file-based discovery: a list of groups, each with `targets` and `labels`.
namespace rdmawatch {

Result<MemberList> parse_file_sd_json(std::string_view text, std::string_view path, std::uint16_t mesh_port);
Result<MemberList> parse_file_sd_yaml(std::string_view text, std::string_view path, std::uint16_t mesh_port);

}  // namespace rdmawatch
