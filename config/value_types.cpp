#include "config/value_types.h"

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "model/text.h"

namespace rdmawatch {
namespace {

constexpr std::size_t kMaxTextBytes = 1024;
constexpr std::size_t kMaxNameBytes = 253;
constexpr std::string_view kWordLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";

struct TimeUnit {
  std::string_view name;
  Duration length;
};
constexpr std::array<TimeUnit, 7> kTimeUnits{
    {{"d", 24h}, {"h", 1h}, {"m", 1min}, {"s", 1s}, {"ms", 1ms}, {"us", 1us}, {"min", 1min}}};

std::optional<double> parse_decimal(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

template <typename T>
std::optional<T> if_between(std::optional<T> value, T lowest, T highest) {
  return value && *value >= lowest && *value <= highest ? value : std::nullopt;
}

bool is_one_line(std::string_view text) { return printable(text, kMaxTextBytes) == text; }
bool is_one_word(std::string_view text) {
  return is_one_line(text) && text.find(' ') == std::string_view::npos;
}

bool is_url(std::string_view text) {
  return is_one_word(text) && (text.starts_with("http://") || text.starts_with("https://"));
}

template <typename T, typename Parse>
ValueType<T> scalar_type(std::string description, Parse parse) {
  return {std::move(description), [parse](const YAML::Node& value) -> std::variant<T, BadValue> {
            std::optional<T> parsed = value.IsScalar() ? parse(trim(value.Scalar())) : std::nullopt;
            if (!parsed) return bad_value(value);
            return std::move(*parsed);
          }};
}

ValueType<std::string> text_type(std::string description, bool (*accepts)(std::string_view)) {
  return scalar_type<std::string>(std::move(description), [accepts](std::string_view text) {
    return accepts(text) ? std::optional<std::string>{text} : std::nullopt;
  });
}

ValueType<std::vector<std::string>> list_type(std::string description, std::size_t max_items,
                                              bool (*accepts)(std::string_view)) {
  using List = std::vector<std::string>;
  using Nodes = std::vector<YAML::Node>;
  return {std::move(description), [=](const YAML::Node& value) -> std::variant<List, BadValue> {
            if (value.size() > max_items) return bad_value(value);
            List list;
            for (const YAML::Node& item : value.IsSequence() ? value.as<Nodes>() : Nodes{value}) {
              const std::string& text = list.emplace_back(trim(item.Scalar()));
              if (text.empty() || !accepts(text)) return bad_value(item);
            }
            return list;
          }};
}

bool is_label_name(std::string_view name) {
  return !name.empty() && name.size() <= kMaxNameBytes && !name.starts_with("__") &&
         name.find_first_not_of(kWordLetters) == std::string_view::npos && (name[0] < '0' || name[0] > '9');
}

template <typename T>
std::optional<BadValue> parse_into(T& field, const ValueType<T>& type, const YAML::Node& value) {
  auto parsed = type.parse(value);
  if (const auto* bad = std::get_if<BadValue>(&parsed))
    return BadValue{bad->line, bad->shown + " in place of " + type.description};
  field = std::get<T>(std::move(parsed));
  return std::nullopt;
}

std::optional<BadValue> parse_switch_label(const YAML::Node& entry, SwitchLabel& label) {
  if (!entry.IsMap()) return bad_value(entry);
  for (const auto& field : entry) {
    const std::string& key = field.first.Scalar();
    const int line = line_of(field.first);
    std::optional<BadValue> bad = BadValue{line, "the key " + bad_value(field.first).shown};
    if (key == "switch") bad = parse_into(label.name, value_type::node_name(), field.second);
    if (key == "nodes") bad = parse_into(label.nodes, value_type::host_lists(), field.second);
    if (key == "ports") bad = parse_into(label.ports, value_type::globs(), field.second);
    if (bad) return bad;
    // It would read as this node, or as every port.
    if (field.second.IsSequence() && field.second.size() == 0)
      return BadValue{line, "an empty list of " + key};
  }
  if (label.name.empty()) return BadValue{line_of(entry), "one without `switch`"};
  return std::nullopt;
}

}  // namespace

BadValue bad_value(const YAML::Node& value) {
  if (value.IsScalar()) return {line_of(value), fmt::format("\"{}\"", printable(value.Scalar(), 80))};
  if (value.IsSequence()) return {line_of(value), fmt::format("a list of {}", value.size())};
  return {line_of(value), value.IsMap() ? "a map" : "an empty value"};
}

std::optional<Duration> parse_duration(std::string_view text) {
  constexpr double kMaxNanoseconds = 1e18;
  if (text == "0") return Duration{};
  if (text.empty()) return std::nullopt;
  double nanoseconds = 0;
  while (!text.empty()) {
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789."));
    text.remove_prefix(digits.size());
    const std::string_view name = text.substr(0, text.find_first_of("0123456789."));
    text.remove_prefix(name.size());
    const auto count = parse_decimal(digits);
    const auto* unit = std::find_if(kTimeUnits.begin(), kTimeUnits.end(),
                                    [name](const TimeUnit& known) { return known.name == trim(name); });
    if (!count || unit == kTimeUnits.end()) return std::nullopt;
    nanoseconds += *count * static_cast<double>(unit->length.count());
  }
  if (nanoseconds > kMaxNanoseconds) return std::nullopt;
  return Duration{std::llround(nanoseconds)};
}

std::string spell_duration(Duration duration) {
  if (duration == Duration{}) return "0s";
  for (const TimeUnit& unit : kTimeUnits) {
    if (duration % unit.length == Duration{}) return fmt::format("{}{}", duration / unit.length, unit.name);
  }
  return fmt::format("{:.9f}s", to_seconds(duration));
}

namespace value_type {

ValueType<bool> boolean() {
  return scalar_type<bool>("true or false", [](std::string_view text) -> std::optional<bool> {
    const std::string word = ascii_lowercase(text);
    if (word == "true" || word == "yes" || word == "on") return true;
    if (word == "false" || word == "no" || word == "off") return false;
    return std::nullopt;
  });
}

ValueType<std::uint64_t> whole_number(std::uint64_t lowest, std::uint64_t highest) {
  return scalar_type<std::uint64_t>(
      fmt::format("a whole number from {} to {}", lowest, highest),
      [=](std::string_view text) { return if_between(parse_unsigned(text), lowest, highest); });
}

ValueType<double> number(double lowest, double highest) {
  return scalar_type<double>(
      fmt::format("a number from {:g} to {:g}", lowest, highest),
      [=](std::string_view text) { return if_between(parse_decimal(text), lowest, highest); });
}

ValueType<double> seconds(Duration highest) {
  return scalar_type<double>(
      "a number of seconds or a duration, up to " + spell_duration(highest), [=](std::string_view text) {
        const auto duration = parse_duration(text);
        return if_between(duration ? to_seconds(*duration) : parse_decimal(text), 0.0, to_seconds(highest));
      });
}

ValueType<Duration> duration(Duration lowest, Duration highest) {
  return scalar_type<Duration>(
      fmt::format("a duration from {} to {}", spell_duration(lowest), spell_duration(highest)),
      [=](std::string_view text) { return if_between(parse_duration(text), lowest, highest); });
}

ValueType<Duration> duration_or_zero(Duration lowest, Duration highest) {
  return scalar_type<Duration>(duration(lowest, highest).description + ", or 0", [=](std::string_view text) {
    const auto value = parse_duration(text);
    return value == Duration{} ? value : if_between(value, lowest, highest);
  });
}

ValueType<std::string> text() { return text_type("one line of text", is_one_line); }
ValueType<std::string> path() { return text_type("a path", is_one_line); }

ValueType<std::string> node_name() {
  return text_type("a name without spaces",
                   [](std::string_view text) { return text.size() <= kMaxNameBytes && is_one_word(text); });
}

ValueType<std::string> dns_name() {
  return text_type("a DNS name", [](std::string_view text) {
    return text.size() <= kMaxNameBytes &&
           text.find_first_not_of(std::string{kWordLetters} + ".-") == std::string_view::npos;
  });
}

ValueType<std::string> ip_address() {
  return text_type("an IP address without a port", [](std::string_view text) {
    const std::string address{text};
    in6_addr bytes{};
    return text.empty() || (is_one_word(text) && (::inet_pton(AF_INET, address.c_str(), &bytes) == 1 ||
                                                  ::inet_pton(AF_INET6, address.c_str(), &bytes) == 1));
  });
}

ValueType<std::string> page_url() {
  return text_type(
      "a URL that starts with http:// or https://, names a host and has no #", [](std::string_view text) {
        return text.empty() ||
               (is_url(text) && !split(text, '/').at(2).empty() && text.find('#') == std::string_view::npos);
      });
}

ValueType<std::string> node_url() {
  return text_type("a URL that starts with http:// or https://, with {node} in it",
                   [](std::string_view text) {
                     return text.empty() || (is_url(text) && text.find("{node}") != std::string_view::npos);
                   });
}

ValueType<std::vector<std::uint64_t>> whole_numbers(std::uint64_t highest, std::size_t max_items) {
  using List = std::vector<std::uint64_t>;
  using Nodes = std::vector<YAML::Node>;
  const ValueType<std::uint64_t> one = whole_number(0, highest);
  return {fmt::format("{}, or a list of up to {}", one.description, max_items),
          [=](const YAML::Node& value) -> std::variant<List, BadValue> {
            if (value.size() > max_items) return bad_value(value);
            List list;
            for (const YAML::Node& item : value.IsSequence() ? value.as<Nodes>() : Nodes{value}) {
              const auto parsed = one.parse(item);
              const auto* number = std::get_if<std::uint64_t>(&parsed);
              if (number == nullptr) return bad_value(item);
              if (std::find(list.begin(), list.end(), *number) == list.end()) list.push_back(*number);
            }
            return list;
          }};
}

ValueType<std::vector<std::string>> globs() {
  // "mlx5_0,mlx5_1" would match nothing, silently.
  return list_type(
      "a list of up to 256 globs, each without commas or spaces", 256,
      [](std::string_view text) { return is_one_word(text) && text.find(',') == std::string_view::npos; });
}

ValueType<std::vector<std::string>> host_lists() {
  return list_type("a list of host lists", kMaxYamlValues, [](std::string_view) { return true; });
}

ValueType<std::vector<std::string>> urls() {
  return list_type("a list of up to 16 URLs that start with http:// or https://", 16, is_url);
}

ValueType<std::vector<std::string>> words() {
  return list_type("a list of up to 16 names without spaces", 16, is_one_word);
}

ValueType<std::map<std::string, std::string>> labels() {
  using Labels = std::map<std::string, std::string>;
  return {"a map of up to 32 Prometheus label names to text",
          [](const YAML::Node& value) -> std::variant<Labels, BadValue> {
            if (!value.IsMap() || value.size() > 32) return bad_value(value);
            Labels labels;
            for (const auto& label : value) {
              const std::string& name = label.first.Scalar();
              if (!is_label_name(name) || !label.second.IsScalar() || !is_one_line(label.second.Scalar())) {
                return BadValue{line_of(label.first),
                                printable(name, 80) + ": " + bad_value(label.second).shown};
              }
              labels[name] = label.second.Scalar();
            }
            return labels;
          }};
}

ValueType<std::vector<SwitchLabel>> switch_labels() {
  using List = std::vector<SwitchLabel>;
  return {"a list of maps, each with a `switch`, and perhaps `nodes` and `ports`",
          [](const YAML::Node& value) -> std::variant<List, BadValue> {
            if (!value.IsSequence()) return bad_value(value);
            List list;
            for (const YAML::Node& entry : value) {
              if (const auto bad = parse_switch_label(entry, list.emplace_back())) return *bad;
            }
            return list;
          }};
}

}  // namespace value_type
}  // namespace rdmawatch
