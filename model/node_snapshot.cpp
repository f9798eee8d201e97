#include "model/node_snapshot.h"

#include <fmt/format.h>

namespace rdmawatch {

// FNV-1a, which unlike std::hash gives the same number in every build.
PortId port_id(std::string_view device_id, int port) {
  constexpr std::uint32_t kPrime = 16777619;
  std::uint32_t hash = 2166136261;
  for (const char letter : device_id) hash = (hash ^ static_cast<unsigned char>(letter)) * kPrime;
  return (hash ^ static_cast<std::uint32_t>(port)) * kPrime;
}

std::string port_name(std::string_view device, int port) { return fmt::format("{}/{}", device, port); }

}  // namespace rdmawatch
