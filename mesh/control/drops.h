#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "model/mesh_view.h"
#include "model/time.h"

namespace rdmawatch {

enum class DropReason : std::uint8_t {
  WrongKey,
  Unlisted,
  Version,
  TlsMismatch,
  Garbage,
  Oversized,
  Silent,
  Flood,
  NotReading,
};

// Counts every dropped connection, and logs one a minute for each reason.
class DropLog {
 public:
  void record(DropReason reason, std::string_view address, std::string_view detail, Instant now);
  [[nodiscard]] std::vector<DropCount> counts() const;

 private:
  static constexpr std::array<std::string_view, 9> kNames{"wrong_key",    "unlisted", "version",
                                                          "tls_mismatch", "garbage",  "oversized",
                                                          "silent",       "flood",    "not_reading"};

  struct Tally {
    std::uint64_t count = 0;
    std::uint64_t unlogged = 0;
    std::optional<Instant> logged_at;
  };

  std::array<Tally, kNames.size()> tallies_{};
};

}  // namespace rdmawatch
