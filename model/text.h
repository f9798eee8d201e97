#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/result.h"

namespace rdmawatch {

// The text of a file, without its byte-order mark. It is taken as UTF-8 unless that mark says UTF-16.
Result<std::string> decode_text(std::string bytes);

// Removes the first character from text that is not empty, or one byte that is no UTF-8.
std::optional<char32_t> take_character(std::string_view& text);

// Valid UTF-8 on one line, safe for a label, a log or a terminal: control characters, direction
// overrides and invalid bytes become U+FFFD. Apply it where text enters from a device, peer or user.
std::string printable(std::string_view text, std::size_t max_bytes = 256);

std::string_view trim(std::string_view text);
std::string_view without_bom(std::string_view text);
std::string with_unix_line_ends(std::string_view text);  // from CRLF or CR
std::string ascii_lowercase(std::string_view text);
bool equals_ignoring_case(std::string_view left, std::string_view right);
std::vector<std::string_view> split(std::string_view text, char separator);

// The whole text as a number: decimal, or hexadecimal after "0x".
std::optional<std::uint64_t> parse_unsigned(std::string_view text);

// Orders runs of digits by value, so gpu9 comes before gpu10.
bool natural_less(std::string_view left, std::string_view right);

// "a", "a and b", "a, b and 5 more".
std::string list_in_words(const std::vector<std::string>& items, std::size_t max_shown = 4);

// "1 node", "3 nodes".
std::string count_of(std::size_t count, std::string_view thing);

// "400 Gb/s", "2.5 Gb/s".
std::string format_rate(std::uint64_t bits_per_second);

}  // namespace rdmawatch
