#pragma once

#include <utility>

namespace rdmawatch {

// Tells the strings of JSON text from its structure, also in text that no parser would take.
class JsonStrings {
 public:
  // Given each letter in turn: whether it belongs to a string, quotes included.
  bool cover(char letter) {
    if (!inside_) return inside_ = letter == '"';
    if (std::exchange(escaped_, false)) return true;
    escaped_ = letter == '\\';
    inside_ = letter != '"';
    return true;
  }

 private:
  bool inside_ = false;
  bool escaped_ = false;
};

}  // namespace rdmawatch
