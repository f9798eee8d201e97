#include "probe/reach/matrix.h"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "mesh/members/host_list.h"
#include "model/text.h"

namespace rdmawatch {

ReachMatrix::ReachMatrix(std::vector<ReachNode> nodes) : nodes_(std::move(nodes)) {
  for (std::size_t node = 0; node < size(); ++node) {
    node_numbers_[nodes_[node].name] = node;
    for (const PortFacts& port : nodes_[node].ports) {
      node_of_.push_back(node);
      port_names_.push_back(port_name(port.device, port.port));
    }
    first_port_.push_back(ports());
  }
  totals_.resize(ports());
  entries_.resize(ports() * size());
  pair_reasons_.resize(size() * size());
}

void ReachMatrix::add(std::size_t node, const ReachAnswer& answer) {
  for (const PeerResult& result : answer.peers) {
    const auto found = node_numbers_.find(result.peer);
    if (found == node_numbers_.end() || found->second == node) continue;
    const std::size_t peer = found->second;
    if (!result.reason.empty()) pair_reasons_[node * size() + peer] = number_for({.reason = result.reason});
    for (const PathResult& each : result.paths) {
      const auto from = port_named(node, each.port);
      const auto to = port_named(peer, each.peer_port);
      if (!from || !to) continue;
      entries_[*from * size() + peer] = {number_for(each.outcome),
                                         static_cast<std::uint32_t>(*to - first_port(peer))};
      count(*from, each.outcome);
      count(*to, each.outcome);
    }
  }
}

void ReachMatrix::note_no_answer(std::size_t node, AnswerOutcome outcome, const std::string& detail) {
  nodes_[node].answer = outcome;
  nodes_[node].detail = detail;
}

const PortFacts& ReachMatrix::facts(std::size_t port) const {
  return nodes_[node_of(port)].ports[port - first_port(node_of(port))];
}

std::optional<ReachMatrix::Path> ReachMatrix::path(std::size_t port, std::size_t node) const {
  const Entry entry = entries_[port * size() + node];
  if (entry.outcome == 0) return std::nullopt;
  return Path{first_port(node) + entry.far_port, &outcomes_[entry.outcome]};
}

ReachMatrix::PairSummary ReachMatrix::pair(std::size_t from, std::size_t to) const {
  std::optional<ReachOutcome> worst;
  bool any_passed = false;
  for (std::size_t port = first_port(from); port < first_port(from + 1); ++port) {
    const auto found = path(port, to);
    if (!found) continue;
    worst = std::max(worst.value_or(ReachOutcome::Passed), found->outcome->kind);
    any_passed = any_passed || found->outcome->kind == ReachOutcome::Passed;
  }
  return {worst.value_or(ReachOutcome::Untested), any_passed};
}

const std::string& ReachMatrix::why_no_path(std::size_t from, std::size_t to) const {
  return outcomes_[pair_reasons_[from * size() + to]].reason;
}

std::string ReachMatrix::ports_in_words(std::span<const std::size_t> ports) const {
  constexpr std::size_t kMostGroups = 6;
  std::map<std::size_t, std::vector<std::string>> by_node;
  for (const std::size_t port : std::set(ports.begin(), ports.end()))
    by_node[node_of(port)].push_back(name(port));
  std::map<std::vector<std::string>, std::vector<std::string>> nodes_by_ports;
  for (const auto& [node, names] : by_node) nodes_by_ports[names].push_back(nodes_[node].name);
  std::vector<std::string> groups;
  for (const auto& [names, nodes] : nodes_by_ports) {
    if (groups.size() == kMostGroups) return fmt::format("{}; and more", fmt::join(groups, "; "));
    groups.push_back(hosts_in_words(nodes) + " " + list_in_words(names));
  }
  return fmt::format("{}", fmt::join(groups, "; "));
}

std::optional<std::size_t> ReachMatrix::port_named(std::size_t node, const std::string& name) const {
  for (std::size_t port = first_port(node); port < first_port(node + 1); ++port) {
    if (port_names_[port] == name) return port;
  }
  return std::nullopt;
}

std::uint32_t ReachMatrix::number_for(const PathOutcome& outcome) {
  for (auto [each, end] = outcomes_by_reason_.equal_range(outcome.reason); each != end; ++each) {
    if (outcomes_[each->second] == outcome) return each->second;
  }
  outcomes_.push_back(outcome);
  return outcomes_by_reason_.emplace(outcome.reason, outcomes_.size() - 1)->second;
}

void ReachMatrix::count(std::size_t port, const PathOutcome& outcome) {
  PortTotals& totals = totals_[port];
  if (outcome.kind == ReachOutcome::Passed) {
    ++totals.passed;
  } else if (outcome.kind == ReachOutcome::Untested) {
    totals.untested_because = outcome.reason;
  } else {
    ++totals.failed;
    totals.worst = std::max(totals.worst, outcome.kind);
  }
}

}  // namespace rdmawatch
