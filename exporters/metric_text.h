#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>

namespace rdmawatch {

// A label set, escaped once and used for many series.
class Labels {
 public:
  Labels& add(std::string_view name, std::string_view value);
  Labels& add(std::string_view name, int value) { return add(name, std::to_string(value)); }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
};

// Writes Prometheus's text format, with all 64 bits of a counter. A family with no sample leaves no trace,
// and a repeated series is dropped. prometheus-cpp, which copies every label of every series, takes five
// times as long.
class MetricText {
 public:
  // Each begins a family. `name` and `help` must last until the next one begins.
  MetricText& counter(std::string_view name, std::string_view help) { return begin("counter", name, help); }
  MetricText& gauge(std::string_view name, std::string_view help) { return begin("gauge", name, help); }
  MetricText& histogram(std::string_view name, std::string_view help) {
    return begin("histogram", name, help);
  }

  void sample(const Labels& labels, double value);
  template <std::unsigned_integral Number>
  void sample(const Labels& labels, Number value) {
    if (admit(labels)) write_whole({}, labels, value);
  }
  template <typename Number>
  void sample(const Labels& labels, const std::optional<Number>& value) {
    if (value) sample(labels, *value);
  }
  // `counts` is not cumulative, and has one more entry than `bounds`, for the overflow.
  void distribution(const Labels& labels, std::span<const double> bounds,
                    std::span<const std::uint64_t> counts, double sum);

  void reserve(std::size_t bytes) { text_.reserve(bytes); }
  [[nodiscard]] std::string take() { return std::move(text_); }

 private:
  MetricText& begin(std::string_view type, std::string_view name, std::string_view help);
  bool admit(const Labels& labels);
  void write_series(std::string_view suffix, const Labels& labels);
  void write_whole(std::string_view suffix, const Labels& labels, std::uint64_t value);
  void write_real(std::string_view suffix, const Labels& labels, double value);

  std::string text_;
  std::string_view type_;
  std::string_view name_;
  std::string_view help_;
  std::unordered_set<std::size_t> written_;  // hashes of the present family's label sets
};

}  // namespace rdmawatch
