#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "exporters/fabric_ports.h"
#include "model/report.h"

// The one answer to "is this node well?", for the status page, `status`, `check` and systemd.
namespace rdmawatch {

enum class Health : std::uint8_t {
  Healthy,   // each fabric port is active, and a heartbeat on it reaches a peer
  Untested,  // nothing is wrong with the ports, but no heartbeat says that of each
  Starting,
  Unknown,  // something looks wrong or cannot be read, and no finding says what
  Maintenance,
  Warning,
  Critical,
};
std::string_view name_of(Health health);
// The coarser word of the field `verdict`: "ok" for the first two, and "unknown" for the next two.
std::string_view verdict_word(Health health);

struct Verdict {
  FabricPorts ports;
  Health state = Health::Unknown;
  std::string headline;
  std::string detail;  // whole sentences
};

Verdict verdict_of(const Report& report);

// The numbers are the exit codes of monitoring plugins.
enum class CheckLevel : std::uint8_t { Ok, Warning, Critical, Unknown };
std::string_view name_of(CheckLevel level);  // "OK"

}  // namespace rdmawatch
