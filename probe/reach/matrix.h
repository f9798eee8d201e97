#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "mesh/members/node_names.h"
#include "mesh/questions/inquiry.h"
#include "probe/reach/questions.h"

namespace rdmawatch {

struct ReachNode : ReachPorts {
  std::string name;
  AnswerOutcome answer = AnswerOutcome::Silent;  // the first that was no answer
  std::string detail;
};

// What every port's writes to every node came to, in four bytes each. Nodes and ports are numbered from zero,
// the ports through the whole fleet.
class ReachMatrix {
 public:
  struct Path {
    std::size_t to = 0;  // a port
    const PathOutcome* outcome = nullptr;
  };
  // Of the paths from a port and to it.
  struct PortTotals {
    std::size_t passed = 0;
    std::size_t failed = 0;
    ReachOutcome worst = ReachOutcome::Untested;  // of those that failed
    std::string untested_because;
  };
  // Of the paths from one node to another.
  struct PairSummary {
    ReachOutcome worst = ReachOutcome::Untested;
    bool any_passed = false;
  };

  explicit ReachMatrix(std::vector<ReachNode> nodes = {});

  // Nodes and ports that were not there at the start are left out.
  void add(std::size_t node, const ReachAnswer& answer);
  void note_no_answer(std::size_t node, AnswerOutcome outcome, const std::string& detail);

  [[nodiscard]] std::size_t size() const { return nodes_.size(); }
  [[nodiscard]] const std::vector<ReachNode>& nodes() const { return nodes_; }
  [[nodiscard]] std::size_t ports() const { return node_of_.size(); }
  [[nodiscard]] std::size_t first_port(std::size_t node) const { return first_port_[node]; }
  [[nodiscard]] std::size_t node_of(std::size_t port) const { return node_of_[port]; }
  [[nodiscard]] const std::string& node_name(std::size_t port) const { return nodes_[node_of(port)].name; }
  [[nodiscard]] const PortFacts& facts(std::size_t port) const;
  [[nodiscard]] const std::string& name(std::size_t port) const { return port_names_[port]; }  // "mlx5_0/1"
  [[nodiscard]] std::string full_name(std::size_t port) const { return node_name(port) + " " + name(port); }
  [[nodiscard]] const PortTotals& totals(std::size_t port) const { return totals_[port]; }

  [[nodiscard]] std::optional<Path> path(std::size_t port, std::size_t node) const;
  [[nodiscard]] PairSummary pair(std::size_t from, std::size_t to) const;
  // Empty unless `from` said why it has no path to `to`.
  [[nodiscard]] const std::string& why_no_path(std::size_t from, std::size_t to) const;

  // Calls `visit(port, path)` for each.
  template <typename Visit>
  void for_each_path(Visit visit) const {
    for (std::size_t port = 0; port < ports(); ++port) {
      for (std::size_t node = 0; node < size(); ++node) {
        if (const auto found = path(port, node)) visit(port, *found);
      }
    }
  }

  // For people: "gpu[001-004] mlx5_0/1 and mlx5_1/1; gpu009 mlx5_3/1".
  [[nodiscard]] std::string ports_in_words(std::span<const std::size_t> ports) const;

 private:
  struct Entry {
    std::uint32_t outcome : 24 = 0;  // zero: there is no path
    std::uint32_t far_port : 8 = 0;  // within its node
  };

  [[nodiscard]] std::optional<std::size_t> port_named(std::size_t node, const std::string& name) const;
  std::uint32_t number_for(const PathOutcome& outcome);
  void count(std::size_t port, const PathOutcome& outcome);

  std::vector<ReachNode> nodes_;
  std::map<std::string, std::size_t> node_numbers_;
  std::vector<std::size_t> first_port_{0};  // with one more at the end
  std::vector<std::size_t> node_of_;
  std::vector<std::string> port_names_;
  std::vector<PortTotals> totals_;
  std::vector<Entry> entries_;               // by port, then by node
  std::vector<std::uint32_t> pair_reasons_;  // by node, then by node
  std::deque<PathOutcome> outcomes_{PathOutcome{}};
  std::multimap<std::string, std::uint32_t> outcomes_by_reason_;
};

}  // namespace rdmawatch
