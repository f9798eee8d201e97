#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "collectors/files.h"
#include "collectors/schedule.h"
#include "model/descriptor.h"

namespace rdmawatch {

// A descriptor that stays open between reads. Together they take at most half of what the process may open.
class KeptDescriptor {
 public:
  KeptDescriptor() = default;
  KeptDescriptor(KeptDescriptor&&) noexcept = default;
  KeptDescriptor& operator=(KeptDescriptor&&) noexcept = default;
  ~KeptDescriptor();

  // Takes `file` if there is room for it.
  static KeptDescriptor try_keep(Descriptor& file);

  explicit operator bool() const { return static_cast<bool>(file_); }
  [[nodiscard]] int get() const { return file_.get(); }

 private:
  Descriptor file_;
};

bool is_on_sysfs(const Descriptor& file);

// A one-line file that is read again and again, with one pread each time. It does not hold its folder's path,
// which changes when the device is renamed.
class PolledFile {
 public:
  PolledFile(std::string name, bool keep_open, Backoff backoff = Backoff())
      : name_(std::move(name)), backoff_(backoff), keep_open_(keep_open) {}

  // What parse(text) gives, which is an optional. Empty too while the file is left alone after failures.
  template <typename Parse>
  auto read(const std::string& folder, std::uint64_t poll, const Parse& parse) -> decltype(parse("")) {
    if (!backoff_.allows(poll)) return std::nullopt;
    Line line;
    const auto text = read_text(folder, line);
    auto value = text ? parse(*text) : std::nullopt;
    if (value) {
      backoff_.reset();
    } else if (reached_driver_) {
      backoff_.failed(poll);
    }
    return value;
  }

  [[nodiscard]] const std::string& name() const { return name_; }
  void try_again() { backoff_.reset(); }
  void close() { kept_ = {}; }
  // Until the first call of this, every read first checks that the file has not been replaced. From then on,
  // only the read after each call does.
  void may_be_replaced() { check_ = Check::Once; }

 private:
  using Line = std::array<char, 64>;
  enum class Check : std::uint8_t { Always, Once, No };

  std::optional<std::string_view> read_text(const std::string& folder, Line& line);
  bool replaced();

  std::string name_;
  KeptDescriptor kept_;
  Backoff backoff_;
  bool keep_open_;
  bool on_sysfs_ = false;
  Check check_ = Check::Always;
  bool reached_driver_ = false;  // the latest attempt got as far as reading
};

}  // namespace rdmawatch
