#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "config/yaml.h"
#include "model/mesh_settings.h"
#include "model/time.h"

// The kinds of value that a setting can have.
namespace rdmawatch {

// What an error says of a value that is not of its type.
struct BadValue {
  int line = 0;
  std::string shown;  // "\"maybe\"", "a list of 3"
};
BadValue bad_value(const YAML::Node& value);

template <typename T>
struct ValueType {
  std::string description;  // completes "must be ...", in errors and in the manual
  std::function<std::variant<T, BadValue>(const YAML::Node& value)> parse;
};

// "500ms", "1.5s", "1m30s", "0".
std::optional<Duration> parse_duration(std::string_view text);
std::string spell_duration(Duration duration);  // as parse_duration() reads it

namespace value_type {

ValueType<bool> boolean();
ValueType<std::uint64_t> whole_number(std::uint64_t lowest, std::uint64_t highest);
ValueType<double> number(double lowest, double highest);
ValueType<double> seconds(Duration highest);  // a number, or a duration
ValueType<Duration> duration(Duration lowest, Duration highest);
ValueType<Duration> duration_or_zero(Duration lowest, Duration highest);
ValueType<std::string> text();
ValueType<std::string> path();
ValueType<std::string> node_name();
ValueType<std::string> dns_name();
ValueType<std::string> ip_address();
ValueType<std::string> page_url();
ValueType<std::string> node_url();
// A lone value stands for a list of one.
ValueType<std::vector<std::uint64_t>> whole_numbers(std::uint64_t highest, std::size_t max_items);
ValueType<std::vector<std::string>> globs();
ValueType<std::vector<std::string>> host_lists();
ValueType<std::vector<std::string>> urls();
ValueType<std::vector<std::string>> words();
ValueType<std::map<std::string, std::string>> labels();
ValueType<std::vector<SwitchLabel>> switch_labels();

}  // namespace value_type
}  // namespace rdmawatch
