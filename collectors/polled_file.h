#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "collectors/files.h"
#include "collectors/schedule.h"
#include "collectors/tree_watch.h"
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

// A small file that is read again and again, with one pread each time. It does not hold its folder's path,
// which changes when the device is renamed.
class PolledFile {
 public:
  // Without a `watch` it is opened for each read.
  PolledFile(std::string name, TreeWatch* watch, Backoff backoff = Backoff())
      : name_(std::move(name)), watch_(watch), backoff_(backoff) {}

  // What parse(text) gives, which is an optional. Empty too while the file is left alone after failures.
  template <typename Parse>
  auto read(const std::string& folder, std::uint64_t poll, const Parse& parse) -> decltype(parse("")) {
    if (!backoff_.allows(poll)) return std::nullopt;
    Room room;
    const auto text = read_text(folder, room);
    auto value = text ? parse(*text) : std::nullopt;
    if (value) {
      backoff_.reset();
    } else if (reached_driver_) {
      backoff_.failed(poll);
    }
    return value;
  }

  void try_again() { backoff_.reset(); }
  void close() { kept_ = {}; }

 private:
  using Room = std::array<char, 1024>;

  std::optional<std::string_view> read_text(const std::string& folder, Room& room);
  bool replaced(const std::string& folder);

  std::string name_;
  TreeWatch* watch_;
  std::uint64_t changes_checked_ = 0;
  Backoff backoff_;
  KeptDescriptor kept_;
  bool on_sysfs_ = false;
  bool reached_driver_ = false;  // the latest attempt got as far as reading
};

}  // namespace rdmawatch
