#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/port_facts.h"
#include "probe/bandwidth/load_end.h"
#include "probe/bandwidth/port_limits.h"

// From what pairs of ports achieved, to a verdict on each port. No I/O.
namespace rdmawatch {

// Of its limit, and of its like.
inline constexpr double kShareNeeded = 0.8;

struct LoadPort {
  std::string node;
  PortFacts facts;
  PortLimits limits;
  std::string refusal;  // why it takes no part, or no more
  int rail = 0;
};

// Two ports, by their places in the list, that wrote to each other in turn.
struct LoadTrial {
  std::array<std::size_t, 2> ports{};
  std::array<LoadFigures, 2> sent{};  // by each of them
  std::string failure;                // then there are no figures

  [[nodiscard]] const Latency& quicker() const {
    return sent[sent[0].latency.round_trip <= sent[1].latency.round_trip ? 0 : 1].latency;
  }
};

// More is better in each: bits per second out and in, and round trips per second.
struct PortScore {
  double send = 0;
  double receive = 0;
  double round_trips = 0;
};

enum class BandwidthState : std::uint8_t {
  Ok,
  Slow,       // with two partners that do well with others
  Undecided,  // it never did well, and the cause may be its partners or the fabric
  Unknown,
};
std::string_view name_of(BandwidthState state);  // "ok", "slow", "undecided", "unknown"

struct BandwidthVerdict {
  BandwidthState state = BandwidthState::Unknown;
  std::string reason;  // empty if it is Ok
  std::vector<std::size_t> partners;
  PortScore best;  // over all its trials
  PortScore needed;
  std::optional<PortScore> like;  // what the better ports of its kind achieve, if there are enough of them
  bool by_adapter_clock = false;

  [[nodiscard]] bool falls_short() const;
};

// One for each port.
std::vector<BandwidthVerdict> judge_bandwidth(std::span<const LoadPort> ports,
                                              std::span<const LoadTrial> trials);

// Whether `partner` has shown that it can give all that `port` has yet to achieve.
bool can_vouch(const BandwidthVerdict& partner, const BandwidthVerdict& port);
// Whether it was slow although both its ports did well with others.
bool is_slow_pair(const LoadTrial& trial, std::span<const BandwidthVerdict> verdicts);

std::string name_of(const LoadPort& port);              // "gpu017 mlx5_3/1"
std::string format_throughput(double bits_per_second);  // "391 Gb/s", "57.2 Mb/s"

}  // namespace rdmawatch
