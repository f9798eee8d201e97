#pragma once

#include <string>
#include <string_view>

// Each feeds one input to a family of parsers, and aborts if a promise of theirs is broken.
namespace rdmawatch::fuzz {

void control(std::string_view input);
void sysfs(std::string_view input);
void hosts(std::string_view input);
void history(std::string_view input);
void pasted(std::string_view input);
void kernel(std::string_view input);
void http(std::string_view input);
void settings(std::string_view input);
void files(std::string_view input);
void members(std::string_view input);

void require(bool holds, const char* promise);
void require_printable(std::string_view text);
void require_printable_lines(std::string_view text);

// For readers that open their own files: the root of a tree in which each of those holds the input.
std::string tree_holding(std::string_view input);

}  // namespace rdmawatch::fuzz
