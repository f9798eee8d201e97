#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "simulator/fabric.h"

namespace rdmawatch::sim {

// A fault that has been switched on, with what must be said of it.
struct ActiveFault {
  std::string kind;
  std::vector<int> nodes;
  std::optional<int> guilty;
  std::vector<std::string> required;  // as describe() writes them
  std::vector<Code> tolerated;        // on or about its nodes
  std::function<void()> heal;
};

// Strikes `node`, and for a fault between two nodes also `neighbour`. `number` picks the kind in turn.
ActiveFault inject_fault(Fabric& fabric, int number, int node, int neighbour);

}  // namespace rdmawatch::sim
