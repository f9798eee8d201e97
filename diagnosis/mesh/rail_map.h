#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "diagnosis/mesh/survey.h"

namespace rdmawatch {

// The ports within two steps of one of ours, in groups that reached each other during a failure.
class RailMap {
 public:
  RailMap(const PortSurvey& survey, const Contact& failed);

  // A chain of working paths joins the failed path's ends.
  [[nodiscard]] bool joined() const { return group_of(kNearEnd) == group_of(kFarEnd); }
  // Two failed paths with no end in common run between the two ends' groups.
  [[nodiscard]] bool split() const;
  // Paths have come up since the failure was last confirmed, so it may be over.
  [[nodiscard]] bool outdated() const { return outdated_; }
  [[nodiscard]] std::vector<std::string> near_group() const { return names_in(group_of(kNearEnd)); }
  [[nodiscard]] std::vector<std::string> far_group() const { return names_in(group_of(kFarEnd)); }

 private:
  static constexpr std::size_t kNearEnd = 0;
  static constexpr std::size_t kFarEnd = 1;

  std::size_t vertex(std::string_view node, PortId port);
  void add_edge(std::size_t from, std::size_t to, const Observation& seen, const Observation& failure);
  [[nodiscard]] std::size_t group_of(std::size_t vertex) const;
  [[nodiscard]] std::vector<std::string> names_in(std::size_t group) const;

  std::map<std::pair<std::string_view, PortId>, std::size_t> vertices_;
  std::vector<std::size_t> parents_;
  std::vector<std::pair<std::size_t, std::size_t>> failed_edges_;
  bool outdated_ = false;
};

}  // namespace rdmawatch
