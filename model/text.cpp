#include "model/text.h"

#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdint>

#include <fmt/format.h>
#include <boost/locale/utf.hpp>

namespace rdmawatch {
namespace {

bool steers_display(char32_t value) {
  return value < 0x20 || (value >= 0x7f && value <= 0x9f) || (value >= 0x2028 && value <= 0x202e) ||
         (value >= 0x2066 && value <= 0x2069);
}

bool is_decimal_digit(char letter) { return letter >= '0' && letter <= '9'; }

// Removes the leading run of digits, and gives it without leading zeros.
std::string_view take_digits(std::string_view& text) {
  std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
  return digits;
}

}  // namespace

Result<std::string> decode_text(std::string bytes) {
  if (!bytes.starts_with("\xff\xfe") && !bytes.starts_with("\xfe\xff")) {
    bytes.erase(0, bytes.size() - without_bom(bytes).size());
    return bytes;
  }
  iconv_t converter = ::iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    return Error::from_errno("cannot convert from UTF-16", errno);
  std::string text(bytes.size() / 2 * 3, '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  ::iconv(converter, &in, &unread, &out, &room);
  ::iconv_close(converter);
  // One byte is left when a shell has added a newline.
  if (unread > 1) return Error{fmt::format("its UTF-16 is damaged at byte {}", bytes.size() - unread)};
  text.resize(text.size() - room);
  return text;
}

std::optional<char32_t> take_character(std::string_view& text) {
  namespace utf = boost::locale::utf;
  const char* end = text.data();
  const utf::code_point value = utf::utf_traits<char>::decode(end, text.data() + text.size());
  const bool valid = value != utf::illegal && value != utf::incomplete;
  text.remove_prefix(valid ? end - text.data() : 1);
  return valid ? std::optional<char32_t>(value) : std::nullopt;
}

std::string printable(std::string_view text, std::size_t max_bytes) {
  const auto is_plain = [](char letter) { return letter >= ' ' && letter <= '~'; };
  if (std::ranges::all_of(text, is_plain)) return std::string(text.substr(0, max_bytes));
  std::string safe;
  while (!text.empty()) {
    std::string_view piece = text;
    const auto character = take_character(text);
    piece.remove_suffix(text.size());
    if (!character || steers_display(*character)) piece = "\xef\xbf\xbd";
    if (safe.size() + piece.size() > max_bytes) break;
    safe += piece;
  }
  return safe;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kBlank = " \t\r\n\f\v";
  const std::size_t first = text.find_first_not_of(kBlank);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kBlank) - first + 1);
}

std::string_view without_bom(std::string_view text) {
  return text.starts_with("\xef\xbb\xbf") ? text.substr(3) : text;
}

std::string with_unix_line_ends(std::string_view text) {
  std::string converted;
  converted.reserve(text.size());
  char previous = 0;
  for (const char letter : text) {
    if (letter != '\n' || previous != '\r') converted += letter == '\r' ? '\n' : letter;
    previous = letter;
  }
  return converted;
}

std::string ascii_lowercase(std::string_view text) {
  std::string lower{text};
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

bool equals_ignoring_case(std::string_view left, std::string_view right) {
  return left.size() == right.size() && ascii_lowercase(left) == ascii_lowercase(right);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (;;) {
    const std::size_t end = text.find(separator);
    pieces.push_back(text.substr(0, end));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

std::optional<std::uint64_t> parse_unsigned(std::string_view text) {
  const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  if (hexadecimal) text.remove_prefix(2);
  std::uint64_t value = 0;
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), value, hexadecimal ? 16 : 10);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

bool natural_less(std::string_view left, std::string_view right) {
  std::string_view left_rest = left;
  std::string_view right_rest = right;
  while (!left_rest.empty() && !right_rest.empty()) {
    if (is_decimal_digit(left_rest.front()) && is_decimal_digit(right_rest.front())) {
      const std::string_view left_number = take_digits(left_rest);
      const std::string_view right_number = take_digits(right_rest);
      if (left_number.size() != right_number.size()) return left_number.size() < right_number.size();
      if (left_number != right_number) return left_number < right_number;
      continue;
    }
    // As bytes, since char is signed on some processors and a fleet must agree on the order.
    if (left_rest.front() != right_rest.front()) return left_rest.substr(0, 1) < right_rest.substr(0, 1);
    left_rest.remove_prefix(1);
    right_rest.remove_prefix(1);
  }
  if (left_rest.empty() != right_rest.empty()) return left_rest.empty();
  return left < right;
}

std::string list_in_words(const std::vector<std::string>& items, std::size_t max_shown) {
  const std::size_t shown = std::min(items.size(), max_shown);
  std::string words;
  for (std::size_t index = 0; index < shown; ++index) {
    if (index > 0) words += index + 1 == items.size() ? " and " : ", ";
    words += items[index];
  }
  if (shown < items.size()) words += fmt::format(" and {} more", items.size() - shown);
  return words;
}

std::string count_of(std::size_t count, std::string_view thing) {
  return fmt::format("{} {}{}", count, thing, count == 1 ? "" : "s");
}

std::string format_rate(std::uint64_t bits_per_second) {
  return fmt::format("{:g} Gb/s", static_cast<double>(bits_per_second) / 1e9);
}

}  // namespace rdmawatch
