#include "probe/selftest/node_reading.h"

#include "model/signals_json.h"

namespace rdmawatch {

void to_json(Json& json, const SelftestQuestion& question) { JSON_PUT(json, question, time_reads, force); }
void from_json(const Json& json, SelftestQuestion& question) { JSON_GET(json, question, time_reads, force); }

void to_json(Json& json, const ReadTimes& times) {
  JSON_PUT(json, times, polls, mean_poll, hw_counter_files, hw_counters_in_batch, batch_error);
  JSON_PUT(json, times, lifespan_milliseconds);
  for (const auto& [kind, time] : times.reads) put(json["reads"], kind.c_str(), time);
}

void from_json(const Json& json, ReadTimes& times) {
  JSON_REQUIRE(json, times, polls, mean_poll, hw_counter_files, hw_counters_in_batch);
  JSON_GET(json, times, reads, batch_error, lifespan_milliseconds);
}

void to_json(Json& json, const SelftestPort& port) {
  JSON_PUT(json, port, name, driver, model, board, firmware, link_layer, bits_per_second, address);
  JSON_PUT(json, port, measures, times, left_alone);
}

void from_json(const Json& json, SelftestPort& port) {
  JSON_REQUIRE(json, port, name, driver, link_layer, measures);
  JSON_GET(json, port, model, board, firmware, bits_per_second, address, times, left_alone);
}

void to_json(Json& json, const SignalValue& each) { JSON_PUT(json, each, signal, source, value); }
void from_json(const Json& json, SignalValue& each) { JSON_REQUIRE(json, each, signal, source, value); }

void to_json(Json& json, const SelftestNode& node) {
  JSON_PUT(json, node, node, version, kernel, own_sysfs, poll_interval, ports);
  JSON_PUT(json, node, signals_read, signal_values, signal_gaps);
}

void from_json(const Json& json, SelftestNode& node) {
  JSON_REQUIRE(json, node, version, own_sysfs, poll_interval, ports);
  JSON_GET(json, node, kernel, signals_read, signal_values, signal_gaps);
  if (node.poll_interval <= Duration::zero()) throw JsonError{"is not positive", ".poll_interval"};
}

}  // namespace rdmawatch
