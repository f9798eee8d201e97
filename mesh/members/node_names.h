#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "mesh/members/host_list.h"
#include "model/text.h"

namespace rdmawatch {

template <typename Names>
std::vector<std::string> in_natural_order(const Names& names) {
  std::vector<std::string> sorted(names.begin(), names.end());
  std::ranges::sort(sorted, natural_less);
  return sorted;
}

// As a Slurm host list if that is at most `widest` long, and otherwise the first few.
template <typename Names>
std::string hosts_in_words(const Names& names, std::size_t widest = 200) {
  constexpr std::size_t kRoomForAName = 25;
  std::vector<std::string> sorted = in_natural_order(names);
  sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
  std::string list = compress_host_list(sorted);
  return list.size() <= widest ? list
                               : list_in_words(sorted, std::max<std::size_t>(2, widest / kRoomForAName));
}

// For a cell of a table.
template <typename Names>
std::string some_hosts(const Names& names) {
  return hosts_in_words(names, 40);
}

}  // namespace rdmawatch
