#pragma once

#include <string>

namespace rdmawatch {

// Each name is stored once, for the life of the process. Every reading of a node carries hundreds of the same
// few, and copying their text would take an allocation for each.
class CounterName {
 public:
  CounterName(const std::string& text);
  CounterName(const char* text = "") : CounterName(std::string(text)) {}

  [[nodiscard]] const std::string& text() const { return *text_; }
  bool operator==(const CounterName&) const = default;

 private:
  const std::string* text_;
};

}  // namespace rdmawatch
