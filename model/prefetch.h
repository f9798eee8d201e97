#pragma once

#include <atomic>
#include <cstddef>
#include <vector>

#include "model/node_snapshot.h"

// Between two polls all their data leaves the processor's caches. Asking for it ahead of its use lets the
// misses overlap, where each would otherwise be waited for.
namespace rdmawatch {

template <typename Value>
void prefetch(const Value* first, std::size_t count = 1) {
  constexpr std::size_t kCacheLine = 64;
  const auto* bytes = reinterpret_cast<const char*>(first);
  for (std::size_t offset = 0; offset < count * sizeof(Value); offset += kCacheLine) {
    __builtin_prefetch(bytes + offset);
    std::atomic_signal_fence(std::memory_order_seq_cst);  // or GCC may drop the loop as without effect
  }
}

template <typename Value>
void prefetch(const std::vector<Value>& values) {
  prefetch(values.data(), values.size());
}

inline void prefetch_parts(const DeviceSnapshot& device) {
  prefetch(device.ports);
  if (device.pci) prefetch(device.pci->hops);
  for (const PortSnapshot& port : device.ports) {
    prefetch(port.counters);
    if (port.pkeys) prefetch(*port.pkeys);
    if (port.gids) prefetch(*port.gids);
  }
}

// Level by level, because the place of each is known only from the one above.
inline void prefetch_parts(const NodeSnapshot& snapshot) {
  prefetch(snapshot.devices);
  for (const DeviceSnapshot& device : snapshot.devices) prefetch(device.ports);
  for (const DeviceSnapshot& device : snapshot.devices) prefetch_parts(device);
}

}  // namespace rdmawatch
