#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Numbered fields in the wire format of Protocol Buffers, which a reader can skip without knowing them.
namespace rdmawatch {

void append_number_field(std::string& out, unsigned tag, std::uint64_t number);
void append_bytes_field(std::string& out, unsigned tag, std::string_view bytes);

struct WireField {
  enum class Kind : std::uint8_t { Number, Bytes, Fixed };

  std::uint64_t tag = 0;
  Kind kind = Kind::Number;
  std::uint64_t number = 0;
  std::string_view bytes;
};

// Takes the first field off `input`. Empty if it is malformed.
std::optional<WireField> take_field(std::string_view& input);

}  // namespace rdmawatch
