#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>

#include "model/address.h"
#include "model/result.h"
#include "model/time.h"

// RC queue pairs, as the protocol needs them. Verbs and the simulator both implement this.
namespace rdmawatch {

// 4.096 us * 2^15. Adapters may raise it to a floor of about 500 ms.
inline constexpr std::uint8_t kAckTimeoutExponent = 15;
inline constexpr Duration kAckTimeout{std::int64_t{4096} << kAckTimeoutExponent};
inline constexpr std::uint8_t kRetryCount = 3;

// Chosen by the caller, and never used twice.
using QueuePairId = std::uint64_t;

enum class QueuePairRole : std::uint8_t {
  Requester,  // writes, and accepts nothing
  Responder,  // accepts writes into its slot, and never sends
};

struct PortChoice {
  std::string device;
  int port = 1;
  std::optional<int> gid_index;  // empty: best_gid() of the table as it is now
  std::optional<PKey> pkey;      // by value; empty: best_pkey()
};

// What the other end needs to connect, read from the port when the queue pair was made.
struct Endpoint {
  std::uint32_t queue_pair = 0;
  std::uint32_t packet_sequence = 0;
  std::uint32_t lid = 0;
  Gid gid;
  bool needs_grh = false;
  std::uint32_t mtu = 0;  // bytes
  // A responder's slot: room for one full-size beat.
  std::uint64_t slot_address = 0;
  std::uint32_t slot_key = 0;

  bool operator==(const Endpoint&) const = default;
};

struct Route {
  std::uint32_t flow_label = 0;
  std::uint8_t traffic_class = 0;
  std::uint8_t service_level = 0;

  bool operator==(const Route&) const = default;
};

// A full-size beat is one packet of the lower of the two ends' MTUs.
enum class BeatSize : std::uint8_t { Small, Full };

struct QueuePairOpened {
  QueuePairId id = 0;
  Endpoint endpoint;
};
struct QueuePairConnected {
  QueuePairId id = 0;
};
// It could not be opened or connected, or its device went away. It must still be closed.
struct QueuePairFailed {
  QueuePairId id = 0;
  bool unresolved = false;  // the other end's address got no neighbour answer or has no route
  Error error;
};
enum class BeatStatus : std::uint8_t {
  Acknowledged,
  RetriesExceeded,  // status 12
  Other,            // says nothing of the path
};
struct BeatCompleted {
  QueuePairId id = 0;
  std::uint64_t sequence = 0;
  BeatStatus status = BeatStatus::Acknowledged;
  Duration rtt{};
};
using TransportEvent = std::variant<QueuePairOpened, QueuePairConnected, QueuePairFailed, BeatCompleted>;

using TransportSink = std::function<void(const TransportEvent&)>;

// No call blocks. Each outcome comes later as an event, never from inside a call, and none follows close().
class Transport {
 public:
  virtual ~Transport() = default;

  // Fails on a port that is not active.
  virtual void open(QueuePairId id, const PortChoice& port, QueuePairRole role) = 0;
  virtual void connect(QueuePairId id, const Endpoint& remote, const Route& route) = 0;
  // Writes `sequence`, which is above zero, into the remote slot. One beat at a time on a queue pair.
  virtual void post(QueuePairId id, std::uint64_t sequence, BeatSize size) = 0;
  // The number in a responder's slot; zero when nothing has arrived.
  [[nodiscard]] virtual std::uint64_t last_received(QueuePairId id) const = 0;
  virtual void close(QueuePairId id) = 0;
};

}  // namespace rdmawatch
