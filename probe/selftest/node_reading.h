#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/json.h"
#include "model/signals.h"

// What `selftest` asks a node, and what the node answers. Fields are only ever added.
namespace rdmawatch {

inline constexpr const char* kSelftestTopic = "selftest";

struct SelftestQuestion {
  bool time_reads = false;
  bool force = false;  // also those of a port that carries a job's traffic
};

struct ReadTimes {
  int polls = 0;  // of the daemon's schedule, made one after the other
  Duration mean_poll{};
  std::map<std::string, Duration> reads;  // the median of each kind that the port has
  int hw_counter_files = 0;
  int hw_counters_in_batch = 0;
  std::string batch_error;
  std::optional<std::uint64_t> lifespan_milliseconds;
};

struct SelftestPort {
  std::string name;  // "mlx5_0/1"
  std::string driver;
  std::string model;
  std::string board;
  std::string firmware;
  std::string link_layer;
  std::uint64_t bits_per_second = 0;
  std::string address;
  std::map<std::string, std::uint64_t> measures;  // totals, read for this answer
  std::optional<ReadTimes> times;
  std::string left_alone;  // why it has no times, although they were asked for
};

// One value of an optional signal, such as a temperature.
struct SignalValue {
  std::string signal;
  std::string source;  // "mlx5_0 asic"
  double value = 0;
};

struct SelftestNode {
  std::string node;
  std::string version;
  std::string kernel;
  bool own_sysfs = false;
  Duration poll_interval{};
  std::vector<SelftestPort> ports;  // those of the fabric
  std::vector<std::string> signals_read;
  std::vector<SignalValue> signal_values;
  std::vector<SignalGap> signal_gaps;
};

void to_json(Json& json, const SelftestQuestion& question);
void from_json(const Json& json, SelftestQuestion& question);
void to_json(Json& json, const SelftestNode& node);
void from_json(const Json& json, SelftestNode& node);

}  // namespace rdmawatch
