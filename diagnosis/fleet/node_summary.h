#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/catalogue.h"
#include "model/finding.h"
#include "model/json.h"
#include "model/port_facts.h"

// What one member says of itself when it is asked, as summary_json() writes it.
namespace rdmawatch {

struct SummaryFinding {
  std::string code;  // perhaps of a later release
  Severity severity = Severity::Warning;
  Scope scope = Scope::Fabric;
  std::string place;  // "mlx5_0/1" or "mlx5_0"; empty for the whole node
  std::string peer;
  std::string peer_place;
  std::string switch_name;
  std::string summary;
  std::string advice;
  WallTime since;

  [[nodiscard]] bool is(Code known) const { return code == name_of(known); }
};

struct NodePort {
  std::string node;
  std::string port;

  auto operator<=>(const NodePort&) const = default;
};

// A fabric port. Zero or empty stands for unknown.
struct SummaryPort {
  std::string name;
  bool ethernet = false;
  bool active = false;
  bool in_maintenance = false;
  std::string board_id;
  std::string firmware;
  std::uint64_t bits_per_second = 0;
  std::uint32_t mtu = 0;
  std::optional<int> gid_index;
  std::string switch_name;
  int paths_up = 0;
  std::vector<NodePort> reached;  // on its own rail; only if the question asks for rails
};

struct NodeSummary {
  std::string node;       // as the list names it
  std::string node_name;  // as it names itself
  std::string version;
  std::string unanswered;  // why it gave no findings; empty if it did
  bool reached = false;    // its daemon is there, also if it gave no findings
  bool in_maintenance = false;
  bool released = false;
  std::string starting;                  // what its daemon has yet to learn
  std::vector<SummaryFinding> findings;  // none of severity info
  std::vector<SummaryPort> ports;
};

void from_json(const Json& json, NodeSummary& summary);
// All that a node of the first release tells.
std::vector<SummaryPort> summary_ports(const NodeFacts& facts);

}  // namespace rdmawatch
