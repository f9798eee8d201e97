#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/result.h"

namespace rdmawatch {

inline constexpr std::size_t kMaxYamlBytes = std::size_t{1} << 20U;
inline constexpr std::size_t kMaxYamlValues = 150'000;
inline constexpr std::size_t kMaxYamlDepth = 16;

// A YAML document with its aliases written out, so walking it costs no more than the limits above allow.
struct YamlValue {
  enum class Kind : std::uint8_t { Null, Text, List, Map };

  Kind kind = Kind::Null;
  int line = 0;      // counted from 1
  int key_line = 0;  // in a map
  std::string key;   // in a map, where no key comes twice
  std::string text;
  std::vector<YamlValue> items;
};

// Errors read "<file>:<line>: <cause>".
Result<YamlValue> parse_yaml(std::string_view text, std::string_view file);
Error error_at(std::string_view file, int line, std::string_view cause);

}  // namespace rdmawatch
