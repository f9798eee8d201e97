#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/result.h"

namespace rdmawatch {

struct MeshKey {
  std::array<std::uint8_t, 32> secret{};
  std::string identity;  // names the key in a handshake, and gives nothing of it away

  bool operator==(const MeshKey&) const = default;
};

// The first is used, and all are accepted.
using MeshKeys = std::vector<MeshKey>;

// One line of a key file, without its line end.
Result<std::string> generate_key();

// A key a line; blank lines and lines that start with '#' are skipped. Never empty. No error quotes a key.
Result<MeshKeys> parse_keys(std::string_view text);
Result<MeshKeys> read_key_file(const std::string& path);

}  // namespace rdmawatch
