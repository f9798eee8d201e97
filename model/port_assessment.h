#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/node_snapshot.h"
#include "model/symptom.h"
#include "model/time.h"

namespace rdmawatch {

enum class PortRole : std::uint8_t {
  Fabric,     // judged and meshed
  Auxiliary,  // only exported
  Spare,      // has never been up, and is not expected to be
  Retired,    // the operator said so
};
std::string_view name_of(PortRole role);

// What a node tells its peers of a port that reaches no one, so that all name the same culprit.
enum class PortFault : std::uint8_t { None, Own, Shared };

// What jobs have lately put on a port.
enum class PortLoad : std::uint8_t {
  Idle,
  InUse,  // enough to wait in a queue
  Busy,   // enough to overflow one
};

// A port's verdict on one symptom of its paths.
struct Impairment {
  Blame blame = Blame::Pending;
  std::optional<Instant> since;       // set while most of its paths have the symptom
  bool total = false;                 // none is known to be free of it
  bool timed = false;                 // they were seen without it before
  std::optional<Instant> doubted_at;  // when something last spoke against the port as the cause
};

// A fabric port whose device is gone.
struct MissingPort {
  std::string device;       // its last name, or its PCI address; empty if only a count falls short
  std::optional<int> port;  // empty if the device was never seen

  [[nodiscard]] std::string name() const {
    if (device.empty()) return "an expected port";
    return port ? port_name(device, *port) : device;
  }
};

// The diagnosis of one port, apart from its findings.
struct PortAssessment {
  PortId id = 0;
  std::string device;
  int port = 0;
  PortRole role = PortRole::Fabric;
  std::string reason;  // why it has that role
  bool was_split = false;
  bool role_is_set = false;   // by the settings, so never detected
  bool unconnected = false;   // auxiliary only because it reaches no one, so still tried now and then
  bool reached_peer = false;  // ever, also before a restart
  BySymptom<Impairment> impairments;
  std::vector<std::string> impaired_peers;  // its paths to these have a symptom
  PortLoad load = PortLoad::Idle;
  bool jobs_time_out = false;
  PortFault fault = PortFault::None;
  // When its faults began, if that was seen; also before a restart.
  std::optional<Instant> cut_off_since;
  BySymptom<std::optional<Instant>> symptom_since;
  bool in_maintenance = false;
};

}  // namespace rdmawatch
