#include "mesh/control/fields.h"

namespace rdmawatch {
namespace {

enum WireType : std::uint8_t { kVarint = 0, kFixed64 = 1, kLengthDelimited = 2, kFixed32 = 5 };
constexpr unsigned kWireTypeBits = 3;
constexpr std::uint64_t kMoreFollows = 0x80;

void append_varint(std::string& out, std::uint64_t number) {
  for (; number >= kMoreFollows; number >>= 7U) out += static_cast<char>(number | kMoreFollows);
  out += static_cast<char>(number);
}

std::optional<std::uint64_t> take_varint(std::string_view& input) {
  std::uint64_t number = 0;
  for (unsigned shift = 0; shift < 64 && !input.empty(); shift += 7) {
    const std::uint64_t byte = static_cast<unsigned char>(input.front());
    input.remove_prefix(1);
    if (shift == 63 && byte > 1) break;
    number |= (byte & ~kMoreFollows) << shift;
    if (byte < kMoreFollows) return number;
  }
  return std::nullopt;
}

}  // namespace

void append_number_field(std::string& out, unsigned tag, std::uint64_t number) {
  append_varint(out, (tag << kWireTypeBits) | kVarint);
  append_varint(out, number);
}

void append_bytes_field(std::string& out, unsigned tag, std::string_view bytes) {
  append_varint(out, (tag << kWireTypeBits) | kLengthDelimited);
  append_varint(out, bytes.size());
  out += bytes;
}

std::optional<WireField> take_field(std::string_view& input) {
  const auto key = take_varint(input);
  if (!key || (*key >> kWireTypeBits) == 0) return std::nullopt;
  WireField field{.tag = *key >> kWireTypeBits, .kind = WireField::Kind::Fixed};
  std::optional<std::uint64_t> length;
  switch (*key & ((1U << kWireTypeBits) - 1)) {
    case kVarint: {
      const auto number = take_varint(input);
      if (!number) return std::nullopt;
      return WireField{.tag = field.tag, .kind = WireField::Kind::Number, .number = *number};
    }
    case kLengthDelimited:
      field.kind = WireField::Kind::Bytes;
      length = take_varint(input);
      break;
    case kFixed64: length = 8; break;
    case kFixed32: length = 4; break;
    default: break;
  }
  if (!length || *length > input.size()) return std::nullopt;
  field.bytes = input.substr(0, *length);
  input.remove_prefix(*length);
  return field;
}

}  // namespace rdmawatch
