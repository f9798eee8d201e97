#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace rdmawatch {

// The compressed start of a gzip stream. Any number of answers can share it, each with an ending of its own.
class GzipPrefix {
 public:
  // Empty when zlib has no memory.
  static std::optional<GzipPrefix> of(std::string_view text);

  [[nodiscard]] const std::string& bytes() const { return bytes_; }
  // What must follow bytes() for the stream to hold the text and then `tail`, which is not compressed.
  [[nodiscard]] std::string ending(std::string_view tail) const;

 private:
  std::string bytes_;
  std::uint32_t checksum_ = 0;
  std::uint32_t length_ = 0;
};

// Whether the value of an Accept-Encoding header allows gzip.
bool accepts_gzip(std::string_view accept_encoding);

}  // namespace rdmawatch
