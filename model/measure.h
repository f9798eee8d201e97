#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace rdmawatch {

// What a counter means, in the same unit on every driver.
enum class Measure : std::uint8_t {
  ReceivedBytes,
  TransmittedBytes,
  ReceivedPackets,
  TransmittedPackets,
  MulticastReceivedPackets,
  MulticastTransmittedPackets,
  AckTimeouts,
  RetriesExceeded,
  SequenceNaksReceived,
  OutOfSequence,
  ImpliedNaks,
  DuplicateRequests,
  AdaptiveRetransmissions,
  RnrNaksReceived,
  OutOfBuffer,
  RnrRetriesExceeded,
  RemoteAccessErrors,
  CnpsSent,
  CnpsReceived,
  EcnMarkedPackets,
  IcrcErrors,
  SymbolErrors,
  ReceiveErrors,
  CrcErrors,
  LinkIntegrityErrors,
  BufferOverruns,
  LinkRecoveries,
  LinkDowns,
  TransmitDiscards,
  ReceiveDiscards,
  ConstraintErrors,
  TransmitWaitTicks,
  PauseFramesReceived,
  PauseFramesSent,
};
inline constexpr std::size_t kMeasureCount = static_cast<std::size_t>(Measure::PauseFramesSent) + 1;

struct Tally {
  // Since the device last reset it, with wraps carried: the value to export, and to judge a lone reading by.
  std::uint64_t total = 0;
  // Since this port was first read. It never falls and no wrap or reset shows in it: take differences here.
  std::uint64_t increase = 0;
};

// A measure that the driver lacks, or that could not be read, is empty.
class Measures {
 public:
  std::optional<Tally>& operator[](Measure measure) { return tallies_[static_cast<std::size_t>(measure)]; }
  const std::optional<Tally>& operator[](Measure measure) const {
    return tallies_[static_cast<std::size_t>(measure)];
  }

 private:
  std::array<std::optional<Tally>, kMeasureCount> tallies_{};
};

}  // namespace rdmawatch
