#include "model/snapshot_json.h"

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstdint>
#include <set>
#include <string>
#include <type_traits>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "model/json_strings.h"
#include "model/snapshot_fields.h"
#include "model/text.h"

namespace rdmawatch {
namespace stored {
namespace {

using Json = nlohmann::json;
using Microseconds = std::chrono::microseconds;

constexpr std::size_t kMaxListLength = 16384;
constexpr std::size_t kMaxDepth = 32;
// 126 years: the sum of two such times still fits a count of nanoseconds.
constexpr std::int64_t kMaxMicroseconds = 4'000'000'000'000'000;

template <typename T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;
template <typename T>
concept List = std::same_as<T, std::vector<typename T::value_type>>;
template <typename T>
concept TimePoint = std::same_as<T, Instant> || std::same_as<T, WallTime>;

class Writer {
 public:
  template <typename T>
  static Json write(T& value) {
    if constexpr (std::is_enum_v<T>) {
      return words(value).at(static_cast<std::size_t>(value));
    } else if constexpr (std::is_arithmetic_v<T> || std::same_as<T, std::string>) {
      return value;
    } else if constexpr (std::same_as<T, Gid>) {
      return value.text();
    } else if constexpr (std::same_as<T, Duration>) {
      return std::chrono::duration_cast<Microseconds>(value).count();
    } else if constexpr (TimePoint<T>) {
      return std::chrono::duration_cast<Microseconds>(value.time_since_epoch()).count();
    } else if constexpr (List<T>) {
      Json list = Json::array();
      for (auto& item : value) list.push_back(write(item));
      return list;
    } else {
      Writer writer;
      fields(writer, value);
      return std::move(writer.object_);
    }
  }

  template <typename T>
  void operator()(const char* name, T& value) {
    if constexpr (Optional<T>) {
      if (value) object_[name] = write(*value);
    } else {
      object_[name] = write(value);
    }
  }
  void required(const char* name, auto& value) { (*this)(name, value); }
  // As text, since many JSON tools round numbers of this size.
  void guid(const char* name, const std::optional<std::uint64_t>& value) {
    if (value) object_[name] = fmt::format("{:#018x}", *value);
  }
  static void check(bool /*holds*/, const char* /*fault*/) {}

 private:
  Json object_ = Json::object();
};

// The path is built while the reader returns, so that good input pays nothing for it.
struct Fault {
  std::string path;
  std::string cause;
};

class Reader {
 public:
  using Outcome = std::optional<Fault>;

  template <typename T>
  static Outcome read(const Json& from, T& value) {
    if constexpr (Optional<T>) {
      if (is_later_word<typename T::value_type>(from)) return {};
      value = typename T::value_type{};
      return read(from, *value);
    } else if constexpr (std::is_enum_v<T>) {
      if (!from.is_string()) return Fault{"", "is not text"};
      if (const auto known = enumerator<T>(from)) value = *known;
    } else if constexpr (std::same_as<T, bool>) {
      if (!from.is_boolean()) return Fault{"", "is neither true nor false"};
      value = from.get<bool>();
    } else if constexpr (std::is_integral_v<T>) {
      if (!fits<T>(from)) return Fault{"", "is not a whole number in its range"};
      value = from.get<T>();
    } else if constexpr (std::same_as<T, double>) {
      if (!from.is_number()) return Fault{"", "is not a number"};
      value = from.get<double>();
    } else if constexpr (std::same_as<T, std::string>) {
      if (!from.is_string()) return Fault{"", "is not text"};
      value = printable(from.get_ref<const std::string&>(), 1024);
    } else if constexpr (std::same_as<T, Gid>) {
      const auto gid = from.is_string() ? Gid::parse(from.get_ref<const std::string&>()) : std::nullopt;
      if (!gid) return Fault{"", "is not an address"};
      value = *gid;
    } else if constexpr (std::same_as<T, Duration> || TimePoint<T>) {
      const std::int64_t count = fits<std::int64_t>(from) ? from.get<std::int64_t>() : -1;
      if (count < 0 || count > kMaxMicroseconds) return Fault{"", "is not a time in its range"};
      value = T{Microseconds{count}};
    } else if constexpr (List<T>) {
      return read_list(from, value);
    } else {
      if (!from.is_object()) return Fault{"", "is not an object"};
      Reader reader{from};
      fields(reader, value);
      return std::move(reader.fault_);
    }
    return {};
  }

  void operator()(const char* name, auto& value) {
    const auto found = object_.find(name);
    if (fault_ || found == object_.end() || found->is_null()) return;
    fault_ = read(*found, value);
    if (fault_) fault_->path = fmt::format(".{}{}", name, fault_->path);
  }
  void required(const char* name, auto& value) {
    const auto found = object_.find(name);
    if (!fault_ && (found == object_.end() || found->is_null())) {
      fault_ = Fault{fmt::format(".{}", name), "is missing"};
    }
    (*this)(name, value);
  }
  // One that its sender has masked is unknown.
  void guid(const char* name, std::optional<std::uint64_t>& value) {
    std::string text;
    (*this)(name, text);
    value = parse_unsigned(text);
  }
  void check(bool holds, const char* fault) {
    if (!fault_ && !holds) fault_ = Fault{"", fault};
  }

 private:
  explicit Reader(const Json& object) : object_(object) {}

  template <typename T>
  static bool fits(const Json& from) {
    if (from.is_number_unsigned()) return std::in_range<T>(from.get<std::uint64_t>());
    return from.is_number_integer() && std::in_range<T>(from.get<std::int64_t>());
  }

  template <typename T>
  static std::optional<T> enumerator(const Json& word) {
    const auto all = words(T{});
    const auto found = std::find(all.begin(), all.end(), word.get_ref<const std::string&>());
    if (found == all.end()) return std::nullopt;
    return static_cast<T>(found - all.begin());
  }

  // A word that a later release added leaves its field unknown.
  template <typename T>
  static bool is_later_word(const Json& from) {
    if constexpr (std::is_enum_v<T>) {
      return from.is_string() && !enumerator<T>(from);
    } else {
      return false;
    }
  }

  template <typename T>
  static Outcome read_list(const Json& from, std::vector<T>& list) {
    if (!from.is_array()) return Fault{"", "is not a list"};
    if (from.size() > kMaxListLength) return Fault{"", fmt::format("has over {} entries", kMaxListLength)};
    for (const Json& item : from) {
      if (Outcome fault = read(item, list.emplace_back())) {
        fault->path = fmt::format("[{}]{}", list.size() - 1, fault->path);
        return fault;
      }
    }
    return {};
  }

  const Json& object_;
  Outcome fault_;
};

bool nests_too_deeply(std::string_view text) {
  std::size_t depth = 0;
  JsonStrings strings;
  for (const char letter : text) {
    if (strings.cover(letter)) continue;
    if (letter == '[' || letter == '{') {
      if (++depth > kMaxDepth) return true;
    } else if ((letter == ']' || letter == '}') && depth > 0) {
      --depth;
    }
  }
  return false;
}

// Counted before they are read: a port takes a hundred times the memory of its shortest spelling.
std::size_t count_ports(const Json& snapshot) {
  const auto devices = snapshot.find("devices");
  if (devices == snapshot.end()) return 0;
  std::size_t count = 0;
  for (const Json& device : *devices) {
    const auto ports = device.find("ports");
    count += std::max<std::size_t>(1, ports == device.end() ? 0 : ports->size());
  }
  return count;
}

Status check_identities(NodeSnapshot& snapshot) {
  std::set<std::string> ids;
  for (DeviceSnapshot& device : snapshot.devices) {
    if (device.id.empty()) device.id = device.name;
    if (!ids.insert(device.id).second) device.id += "/" + device.name;
    std::set<int> numbers;
    for (const PortSnapshot& port : device.ports) {
      if (!numbers.insert(port.number).second) {
        return Error{fmt::format("the snapshot lists {} twice", port_name(device.name, port.number))};
      }
    }
  }
  return {};
}

}  // namespace
}  // namespace stored

nlohmann::json snapshot_to_json(const NodeSnapshot& snapshot) {
  NodeSnapshot copy = snapshot;  // the list of fields serves the reader too, so it is not const
  nlohmann::json written = stored::Writer::write(copy);
  written["format"] = kSnapshotFormat;
  return written;
}

Result<NodeSnapshot> snapshot_from_json(const nlohmann::json& stored) {
  const auto format = stored.find("format");
  if (format == stored.end() || !format->is_number_integer()) return Error{"the snapshot states no format"};
  if (*format != kSnapshotFormat) {
    return Error{fmt::format("the snapshot has format {}, and this release reads format {}: use a newer one",
                             format->dump(), kSnapshotFormat)};
  }
  if (stored::count_ports(stored) > kMaxStoredPorts) {
    return Error{fmt::format("the snapshot has more than the limit of {} ports", kMaxStoredPorts)};
  }
  NodeSnapshot snapshot;
  if (const auto fault = stored::Reader::read(stored, snapshot)) {
    return Error{fmt::format("snapshot{} {}", fault->path, fault->cause)};
  }
  if (const Status status = stored::check_identities(snapshot); !status) return status.error();
  return snapshot;
}

Result<nlohmann::json> parse_json(std::string_view text) {
  if (text.size() > kMaxJsonBytes) {
    return Error{fmt::format("the JSON document is larger than the limit of {} MiB", kMaxJsonBytes >> 20U)};
  }
  if (stored::nests_too_deeply(text)) {
    return Error{fmt::format("the JSON document nests deeper than {} levels", stored::kMaxDepth)};
  }
  try {
    return nlohmann::json::parse(text);
  } catch (const nlohmann::json::exception& error) {
    std::string_view what = error.what();
    what = what.substr(0, what.find("; last read"));
    return Error{"the JSON document is damaged: " + printable(what.substr(what.find(' ') + 1), 160)};
  }
}

}  // namespace rdmawatch
