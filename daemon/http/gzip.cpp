#include "daemon/http/gzip.h"

#include <array>
#include <cstddef>

#define ZLIB_CONST
#include <zlib.h>

#include "model/text.h"

namespace rdmawatch {
namespace {

void append_little_endian(std::string& bytes, std::uint32_t value, int width) {
  for (int index = 0; index < width; ++index, value >>= 8U) bytes += static_cast<char>(value & 0xffU);
}

bool is_zero_quality(std::string_view parameter) {
  return equals_ignoring_case(parameter.substr(0, 2), "q=") &&
         parameter.find_first_not_of("0.", 2) == std::string_view::npos;
}

}  // namespace

std::optional<GzipPrefix> GzipPrefix::of(std::string_view text) {
  // A line repeats those just above it, so a small window packs nearly as well in a sixth of the memory.
  constexpr int kWindowBits = 12;
  constexpr int kWithGzipHeader = 16;
  constexpr int kMemoryLevel = 5;
  z_stream stream{};
  if (::deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, kWindowBits + kWithGzipHeader, kMemoryLevel,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
    return std::nullopt;
  }
  stream.next_in = reinterpret_cast<const Bytef*>(text.data());
  stream.avail_in = static_cast<uInt>(text.size());
  GzipPrefix prefix;
  std::array<char, 16384> piece;
  do {
    stream.next_out = reinterpret_cast<Bytef*>(piece.data());
    stream.avail_out = piece.size();
    ::deflate(&stream, Z_SYNC_FLUSH);  // ends on a whole byte, and leaves the stream open
    prefix.bytes_.append(piece.data(), piece.size() - stream.avail_out);
  } while (stream.avail_out == 0);
  prefix.checksum_ = static_cast<std::uint32_t>(stream.adler);  // with a gzip header, this is the CRC
  prefix.length_ = static_cast<std::uint32_t>(text.size());
  ::deflateEnd(&stream);
  return prefix;
}

// Stored blocks (RFC 1951, 3.2.4), then the gzip trailer (RFC 1952, 2.3).
std::string GzipPrefix::ending(std::string_view tail) const {
  constexpr std::size_t kMaxBlockBytes = 0xffff;
  std::string bytes;
  std::string_view rest = tail;
  do {
    const std::string_view block = rest.substr(0, kMaxBlockBytes);
    rest.remove_prefix(block.size());
    bytes += rest.empty() ? '\1' : '\0';
    append_little_endian(bytes, static_cast<std::uint32_t>(block.size()), 2);
    append_little_endian(bytes, ~static_cast<std::uint32_t>(block.size()), 2);
    bytes += block;
  } while (!rest.empty());
  const uLong checksum = tail.empty()
                             ? checksum_
                             : ::crc32_z(checksum_, reinterpret_cast<const Bytef*>(tail.data()), tail.size());
  append_little_endian(bytes, static_cast<std::uint32_t>(checksum), 4);
  append_little_endian(bytes, length_ + static_cast<std::uint32_t>(tail.size()), 4);
  return bytes;
}

bool accepts_gzip(std::string_view accept_encoding) {
  for (const std::string_view choice : split(accept_encoding, ',')) {
    const auto parts = split(choice, ';');
    if (equals_ignoring_case(trim(parts.front()), "gzip")) return !is_zero_quality(trim(parts.back()));
  }
  return false;
}

}  // namespace rdmawatch
