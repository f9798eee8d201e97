#include "exporters/metric_text.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <limits>

#include <fmt/format.h>

#include "model/text.h"

namespace rdmawatch {
namespace {

bool needs_no_escape(char letter) {
  return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
}

}  // namespace

Labels& Labels::add(std::string_view name, std::string_view value) {
  if (!text_.empty()) text_ += ',';
  text_.append(name).append("=\"");
  if (std::all_of(value.begin(), value.end(), [](char letter) { return needs_no_escape(letter); })) {
    text_ += value;
  } else {
    for (const char letter : printable(value, std::numeric_limits<std::size_t>::max())) {
      if (letter == '"' || letter == '\\') text_ += '\\';
      text_ += letter;
    }
  }
  text_ += '"';
  return *this;
}

MetricText& MetricText::begin(std::string_view type, std::string_view name, std::string_view help) {
  type_ = type;
  name_ = name;
  help_ = help;
  written_.clear();
  return *this;
}

void MetricText::sample(const Labels& labels, double value) {
  if (std::isfinite(value) && admit(labels)) write_real({}, labels, value);
}

void MetricText::distribution(const Labels& labels, std::span<const double> bounds,
                              std::span<const std::uint64_t> counts, double sum) {
  if (!admit(labels)) return;
  std::uint64_t below = 0;
  for (std::size_t index = 0; index < counts.size(); ++index) {
    below += counts[index];
    const std::string bound = index < bounds.size() ? fmt::format("{:g}", bounds[index]) : "+Inf";
    write_whole("_bucket", Labels(labels).add("le", bound), below);
  }
  write_real("_sum", labels, sum);
  write_whole("_count", labels, below);
}

// Prometheus rejects a repeated series, and names that differ only in unprintable bytes would make one.
bool MetricText::admit(const Labels& labels) {
  if (written_.empty()) {
    text_.append("# HELP ").append(name_).append(" ").append(help_);
    text_.append("\n# TYPE ").append(name_).append(" ").append(type_).append("\n");
  }
  return written_.insert(std::hash<std::string>{}(labels.text())).second;
}

void MetricText::write_series(std::string_view suffix, const Labels& labels) {
  text_.append(name_).append(suffix);
  if (!labels.text().empty()) text_.append("{").append(labels.text()).append("}");
  text_ += ' ';
}

void MetricText::write_whole(std::string_view suffix, const Labels& labels, std::uint64_t value) {
  write_series(suffix, labels);
  const fmt::format_int digits(value);
  text_.append(digits.data(), digits.size()).push_back('\n');
}

void MetricText::write_real(std::string_view suffix, const Labels& labels, double value) {
  write_series(suffix, labels);
  fmt::format_to(std::back_inserter(text_), "{}\n", value);
}

}  // namespace rdmawatch
