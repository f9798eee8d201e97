#include "daemon/selftest_reader.h"

#include <algorithm>
#include <array>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "collectors/files.h"
#include "collectors/port_reader.h"
#include "diagnosis/findings/path_findings.h"
#include "exporters/measure_names.h"
#include "model/version.h"
#include "probe/selftest/node_reading.h"

namespace rdmawatch {
namespace {

// So that slow firmware gives fewer polls, and not a late answer.
constexpr Duration kPollingTimeOfPort = 1500ms;

struct PortToRead {
  std::size_t index = 0;  // among the answer's ports
  std::string device;
  int number = 0;
  bool timed = false;
};

// Keeps the median of `read`, unless that gives false.
template <typename Read>
void time_read(ReadTimes& times, const char* kind, const Read& read) {
  std::array<Duration, 5> each{};
  for (Duration& time : each) {
    const Instant start = steady_now();
    if (!read()) return;
    time = steady_now() - start;
  }
  std::ranges::sort(each);
  times.reads[kind] = each[each.size() / 2];
}

void time_single_reads(ReadTimes& times, const std::string& folder, const PortSnapshot& port,
                       RdmaNetlink& netlink) {
  for (const char* file : {"state", "counters/port_xmit_data", "pkeys/0"})
    time_read(times, file, [&] { return static_cast<bool>(read_page(folder + "/" + file)); });
  if (port.netdev) {
    EthtoolStatistics statistics;
    time_read(times, "ethtool", [&] { return static_cast<bool>(statistics.read(port.netdev->name)); });
  }
  std::vector<std::string> files = names_in(folder + "/hw_counters");
  std::erase(files, "lifespan");
  times.hw_counter_files = static_cast<int>(files.size());
  times.lifespan_milliseconds = read_number(folder + "/hw_counters/lifespan");
  if (files.empty()) return;
  time_read(times, "hw_counters by netlink", [&] {
    const auto counters = netlink.read_hw_counters(port.number);
    if (counters) times.hw_counters_in_batch = static_cast<int>(counters->size());
    times.batch_error = counters ? "" : counters.error().message;
    return static_cast<bool>(counters);
  });
  // Only once: a second reading would come from the kernel's cache.
  CounterFolder fallback(CounterSource::HwCounters);
  fallback.scan(folder);
  std::vector<Counter> counters;
  const Instant start = steady_now();
  fallback.read({}, counters);
  times.reads["hw_counters by sysfs"] = steady_now() - start;
}

void read_selftest_port(const Source& source, const PortToRead& place, Duration interval,
                        SelftestPort& answer) {
  const std::string device = source.sysfs + "/class/infiniband/" + place.device;
  RdmaNetlink netlink;
  netlink.set_device(place.device);
  PortSnapshot port{.number = place.number};
  PortReader reader(source, place.number);
  reader.scan(device, answer.driver, port);
  const unsigned round = polls_per_round(interval);
  reader.read({.round = round, .began = steady_now()}, netlink, port);
  for (const MeasureName& each : kMeasureNames) {
    if (const auto& tally = port.measures[each.measure])
      answer.measures[std::string(each.name)] = tally->total;
  }
  if (!place.timed) return;

  ReadTimes times;
  const Instant start = steady_now();
  std::uint64_t poll = 0;
  do {
    reader.read({++poll, round, /*thorough=*/false, steady_now()}, netlink, port);
  } while (poll < round * kCalmRounds && steady_now() - start < kPollingTimeOfPort);
  times.polls = static_cast<int>(poll);
  times.mean_poll = (steady_now() - start) / times.polls;
  time_single_reads(times, fmt::format("{}/ports/{}", device, place.number), port, netlink);
  answer.times = std::move(times);
}

void add_link_values(SelftestNode& node, const std::string& port, const LinkHealth& link) {
  if (link.bit_errors) {
    for (const auto& rate : {link.bit_errors->before_fec, link.bit_errors->after_fec}) {
      if (rate) node.signal_values.push_back({"bit_errors", port, *rate});
    }
  }
  if (!link.module) return;
  for (const ModuleLevel& level : link.module->levels) {
    const char* const signal = level.quantity == ModuleQuantity::Temperature ? "temperature" : "modules";
    for (const double value : level.values) node.signal_values.push_back({signal, port + " module", value});
  }
}

void add_selftest_signals(SelftestNode& node, const NodeSnapshot& snapshot) {
  std::set<std::string> read;
  for (const DeviceSnapshot& device : snapshot.devices) {
    for (const TemperatureSensor& sensor : device.temperatures)
      node.signal_values.push_back({"temperature", device.name + " " + sensor.label, sensor.celsius});
    for (const LinkHealth& link : device.links)
      add_link_values(node, port_name(device.name, link.port), link);
    for (const PortSnapshot& port : device.ports) {
      if (port.lossless && port.lossless->settings.pfc) read.insert("lossless_ethernet");
    }
  }
  for (const SignalValue& each : node.signal_values) read.insert(each.signal);
  if (!snapshot.host.gpudirect.gpus.empty()) read.insert("gpudirect");
  if (snapshot.kernel_log) read.insert("kernel_log");
  for (const SignalGap& gap : snapshot.signal_gaps) {
    if (gap.device.empty()) read.erase(gap.signal);
  }
  node.signals_read.assign(read.begin(), read.end());
  node.signal_gaps = snapshot.signal_gaps;
}

SelftestPort describe_for_selftest(const Report& report, const DeviceSnapshot& device,
                                   const PortSnapshot& port) {
  SelftestPort described{.name = port_name(device.name, port.number),
                         .driver = device.driver,
                         .model = device.hca_type,
                         .board = device.board_id,
                         .firmware = device.firmware,
                         .link_layer = std::string(name_of(port.link_layer)),
                         .bits_per_second = port.rate ? port.rate->bits_per_second : 0};
  for (const MeshPortView& meshed : report.mesh.ports) {
    if (meshed.facts.id != port_id(device.id, port.number)) continue;
    described.address =
        fmt::format("{}; service level {}, traffic class {}", describe_port(report.mesh.self, meshed.facts),
                    meshed.tested.service_level.value, meshed.tested.traffic_classes.front().value);
  }
  return described;
}

}  // namespace

void answer_selftest(const Json& question, const Reply& reply, const Report& report, Duration poll_interval,
                     Workers& workers) {
  const auto asked = read_json<SelftestQuestion>(question, "the question");
  if (!asked) return reply.send(asked.error());
  SelftestNode node{.version = std::string(version()),
                    .kernel = report.snapshot.host.kernel,
                    .own_sysfs = report.sysfs == "/sys",
                    .poll_interval = poll_interval};
  add_selftest_signals(node, report.snapshot);
  std::vector<PortToRead> places;
  for (const DeviceSnapshot& device : report.snapshot.devices) {
    for (const PortSnapshot& port : device.ports) {
      const auto assessed =
          std::ranges::find(report.assessments, port_id(device.id, port.number), &PortAssessment::id);
      if (assessed == report.assessments.end() || assessed->role != PortRole::Fabric) continue;
      // A fault would pass for a wrong assumption.
      if (asked->time_reads && !port.active()) {
        return reply.send(Error{port_name(device.name, port.number) +
                                " is not active; repair it or `rdmawatch retire` it first"});
      }
      SelftestPort& answer = node.ports.emplace_back(describe_for_selftest(report, device, port));
      if (device.stalled_for) {
        answer.left_alone = "the device does not answer";
        continue;
      }
      if (assessed->load != PortLoad::Idle && !asked->force)
        answer.left_alone = "the port carries a job's traffic; --force times it anyway";
      const bool timed = asked->time_reads && node.own_sysfs && answer.left_alone.empty();
      places.push_back({node.ports.size() - 1, device.name, port.number, timed});
    }
  }
  const auto read = [node, places, source = Source{.sysfs = report.sysfs, .live = node.own_sysfs}] {
    SelftestNode filled = node;
    for (const PortToRead& place : places)
      read_selftest_port(source, place, node.poll_interval, filled.ports[place.index]);
    return filled;
  };
  in_background(workers, kSelftestTopic, read,
                [reply](const SelftestNode& filled) { reply.send(Json(filled)); });
}

}  // namespace rdmawatch
