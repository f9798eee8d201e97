#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

#include "model/result.h"
#include "model/time.h"

// A type gets its JSON form from nlohmann's to_json() and from_json(), written with put(), get() and
// require(). These add what the library leaves out: an empty optional has no key, a number must fit its type,
// text that is read is printable(), and an error names its place.
//
// An enumeration is written as its name_of(), a Duration in seconds and a WallTime as in RFC 3339.
namespace rdmawatch {

using Json = nlohmann::json;

inline constexpr std::size_t kMaxJsonBytes = std::size_t{16} << 20U;
inline constexpr std::size_t kMaxJsonListLength = 16384;

// Refuses text that is too large or too deeply nested before it builds anything.
Result<Json> parse_json(std::string_view text);
// Unlike dump(), this does not throw on text that is no UTF-8. A negative indent gives one line.
std::string json_text(const Json& document, int indent = -1);

template <typename T>
void put(Json& object, const char* key, const T& value) {
  if constexpr (std::is_enum_v<T>) {
    object[key] = name_of(value);
  } else if constexpr (std::same_as<T, Duration>) {
    object[key] = to_seconds(value);
  } else if constexpr (std::same_as<T, WallTime>) {
    object[key] = format_rfc3339(value);
  } else {
    object[key] = value;
  }
}

template <typename T>
void put(Json& object, const char* key, const std::optional<T>& value) {
  if (value) put(object, key, *value);
}

inline void put_unless_empty(Json& object, const char* key, const std::string& text) {
  if (!text.empty()) object[key] = text;
}

// What a from_json() throws, and read_json() catches.
struct JsonError {
  std::string cause;  // "is missing"
  std::string path;   // ".ports[0].lid", which grows as the error passes each level
};

namespace json_detail {

void read(const Json& json, bool& value);
void read(const Json& json, double& value);
void read(const Json& json, std::string& value);
void read(const Json& json, Duration& value);
void read(const Json& json, WallTime& value);

template <typename T>
void read(const Json& json, T& value) {
  if constexpr (std::is_integral_v<T>) {
    const bool fits = json.is_number_unsigned()
                          ? std::in_range<T>(json.get<std::uint64_t>())
                          : json.is_number_integer() && std::in_range<T>(json.get<std::int64_t>());
    if (!fits) throw JsonError{"is not a whole number in its range"};
  }
  static_assert(!std::is_enum_v<T>, "use get_enum()");
  json.get_to(value);
}

template <typename T>
void read(const Json& json, std::vector<T>& list) {
  if (!json.is_array()) throw JsonError{"is not a list"};
  if (json.size() > kMaxJsonListLength) throw JsonError{"has too many entries"};
  list.clear();
  try {
    for (const Json& item : json) read(item, list.emplace_back());
  } catch (JsonError& error) {
    error.path.insert(0, "[" + std::to_string(list.size() - 1) + "]");
    throw;
  }
}

template <typename T>
void read(const Json& json, std::map<std::string, T>& map) {
  if (!json.is_object()) throw JsonError{"is not an object"};
  for (const auto& item : json.items()) {
    std::string key;
    read(Json(item.key()), key);
    read(item.value(), map[key]);
  }
}

template <typename T>
void read(const Json& json, std::optional<T>& value) {
  value = T{};
  read(json, *value);
}

}  // namespace json_detail

// Leaves `value` as it is, and gives false, when the key is absent or null.
template <typename T>
bool get(const Json& object, const char* key, T& value) {
  if (!object.is_object()) throw JsonError{"is not an object"};
  const auto found = object.find(key);
  if (found == object.end() || found->is_null()) return false;
  try {
    json_detail::read(*found, value);
  } catch (JsonError& error) {
    error.path.insert(0, std::string(".") + key);
    throw;
  }
  return true;
}

template <typename T>
void require(const Json& object, const char* key, T& value) {
  if (!get(object, key, value)) throw JsonError{"is missing", std::string(".") + key};
}

template <typename T>
T get_or(const Json& object, const char* key, T fallback) {
  get(object, key, fallback);
  return fallback;
}

// Empty too for a name that a later release added.
template <typename Enum>
std::optional<Enum> get_enum(const Json& object, const char* key, std::initializer_list<Enum> all) {
  const auto name = get_or(object, key, std::string());
  for (const Enum value : all) {
    if (name_of(value) == name) return value;
  }
  return std::nullopt;
}

// As hexadecimal text, since tools such as jq round numbers of this size. One that is masked reads as empty.
void put_guid(Json& object, const char* key, std::optional<std::uint64_t> guid);
std::optional<std::uint64_t> get_guid(const Json& object, const char* key);

// Errors read "<name>.ports[0].lid is missing".
template <typename T>
Result<T> read_json(const Json& json, std::string_view name) {
  try {
    T value{};
    json_detail::read(json, value);
    return value;
  } catch (const JsonError& error) {
    return Error{std::string(name) + error.path + " " + error.cause};
  }
}

}  // namespace rdmawatch

// For members that have the name of their key: JSON_PUT(json, netdev, name, mtu, up).
#define JSON_PUT(json, value, ...) JSON_EACH_MEMBER(JSON_PUT_MEMBER, json, value, __VA_ARGS__)
#define JSON_GET(json, value, ...) JSON_EACH_MEMBER(JSON_GET_MEMBER, json, value, __VA_ARGS__)
#define JSON_REQUIRE(json, value, ...) JSON_EACH_MEMBER(JSON_REQUIRE_MEMBER, json, value, __VA_ARGS__)

#define JSON_EACH_MEMBER(action, json, value, ...)                                                         \
  [](auto& object_, auto& owner_) { NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(action, __VA_ARGS__)) }(json, \
                                                                                                     value)
#define JSON_PUT_MEMBER(member) ::rdmawatch::put(object_, #member, owner_.member);
#define JSON_GET_MEMBER(member) ::rdmawatch::get(object_, #member, owner_.member);
#define JSON_REQUIRE_MEMBER(member) ::rdmawatch::require(object_, #member, owner_.member);
