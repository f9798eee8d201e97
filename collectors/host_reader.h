#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "collectors/memlock.h"
#include "collectors/routing.h"
#include "collectors/source.h"
#include "model/host_snapshot.h"

namespace rdmawatch {

struct HostReading {
  HostSnapshot host;
  Routing routing;
  Instant read_at;
};

// Reads what belongs to no one device.
class HostReader {
 public:
  explicit HostReader(Source source) : source_(std::move(source)) {}

  void read(const std::vector<std::uint64_t>& node_guids);
  // Apart, because it waits for a lock that a hung network driver may hold.
  void read_routing();
  [[nodiscard]] const HostReading& reading() const { return reading_; }

 private:
  void read_procfs();

  Source source_;
  LauncherLimits launchers_;
  std::vector<std::uint64_t> node_guids_;
  HostReading reading_;
};

}  // namespace rdmawatch
