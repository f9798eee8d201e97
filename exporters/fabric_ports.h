#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "model/report.h"

namespace rdmawatch {

// The ports that jobs need, by what is known of each. Those in maintenance are only counted.
struct FabricPorts {
  explicit FabricPorts(const Report& report);

  // "7 fabric ports are active; down, but no fault so far: mlx5_3/1"
  [[nodiscard]] std::string summary() const;

  std::size_t expected = 0;
  std::size_t active_in_maintenance = 0;
  std::vector<std::string> active;
  std::vector<std::string> down;
  std::vector<std::string> missing;
  std::vector<std::string> unreadable;
  std::vector<std::string> cut_off;   // they reach no peer, or in no way that serves a job
  std::vector<std::string> untested;  // no heartbeat says whether they do
  std::string why_untested;           // of the first
};

}  // namespace rdmawatch
