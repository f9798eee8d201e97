#include "collectors/device_reader.h"

#include <algorithm>

#include "collectors/values.h"
#include "collectors/verbs_access.h"
#include "model/prefetch.h"

namespace rdmawatch {
namespace {

// The kernel shows a new device before it has filled its folders.
constexpr int kEarlySurveys = 3;
constexpr std::uint64_t kHighestPort = 1023;
// Opening a device costs many firmware commands, so one that works is left alone for long.
constexpr unsigned kWorkingVerbsRounds = 30;

}  // namespace

DeviceReader::DeviceReader(Source source)
    : source_(std::move(source)),
      counters_(CounterSource::HwCounters, source_.watch.get()),
      pci_errors_(source_.watch.get()) {}

void DeviceReader::close() {
  for (auto& [number, port] : ports_) port.close();
  counters_.close();
  pci_errors_.close();
  netlink_.set_device(place_.name);
}

void DeviceReader::put_away() {
  place_ = {};
  close();
  for (auto& [number, port] : ports_) port.forget_readings();
  reading_ = {};
}

void DeviceReader::read_identity() {
  DeviceSnapshot& device = reading_.device;
  const auto text = [this](const char* name) { return read_line(place_.path + name).value_or(""); };
  renew(device.node_type, [&] { return parse_node_type(text("/node_type")); });
  renew(device.node_guid, [&] { return parse_guid(text("/node_guid")); });
  renew(device.system_image_guid, [&] { return parse_guid(text("/sys_image_guid")); });
  renew(device.board_id, [&] { return text("/board_id"); });
  renew(device.hca_type, [&] { return text("/hca_type"); });
  device.driver = path_exists(place_.path + "/parent") ? "rxe" : link_name(place_.path + "/device/driver");
}

// These change while the device stays registered.
void DeviceReader::read_labels() {
  if (!path_exists(place_.path)) return;
  DeviceSnapshot& device = reading_.device;
  renew(device.description, [&] { return read_line(place_.path + "/node_desc").value_or(""); });
  renew(device.firmware, [&] { return read_line(place_.path + "/fw_ver").value_or(""); });
  for (const PortSnapshot& port : device.ports) ports_.at(port.number).find_netdev(place_.path);
}

bool DeviceReader::survey_due(const Turn& turn) {
  const std::uint64_t changes = source_.watch ? source_.watch->changes() : 0;
  const bool due = early_surveys_ > 0 || reading_.device.ports.empty() ||
                   turn.due(0, changes == changes_surveyed_ ? kFixtureRounds : kSettingsRounds);
  if (due) changes_surveyed_ = changes;
  return due;
}

void DeviceReader::survey() {
  const ShortageWatch shortage;
  const std::vector<std::string> names = names_in(place_.path + "/ports");
  if (shortage.tripped() || !path_exists(place_.path)) {
    early_surveys_ = std::max(early_surveys_, 1);
    return;
  }
  read_identity();
  counters_.survey(place_.path);

  std::vector<PortSnapshot>& before = reading_.device.ports;
  std::vector<PortSnapshot> ports;
  for (const std::string& name : names) {
    const auto parsed = parse_counter(name);
    if (!parsed || *parsed > kHighestPort || name != std::to_string(*parsed)) continue;
    const int number = static_cast<int>(*parsed);
    const auto known = std::ranges::find(before, number, &PortSnapshot::number);
    ports.push_back(known == before.end() ? PortSnapshot() : std::move(*known));
    ports_.try_emplace(number, source_, number).first->second.survey(place_.path, ports.back());
  }
  for (auto& [number, port] : ports_) {
    if (std::ranges::find(ports, number, &PortSnapshot::number) == ports.end()) port.close();
  }
  before = std::move(ports);
}

void DeviceReader::read_pci(const Turn& turn) {
  if (place_.pci_function.empty() || !turn.due(0)) return;
  renew(reading_.device.pci, [&] {
    PciDevice pci = reading_.device.pci.value_or(PciDevice{.address = place_.pci_address()});
    const auto changed = [&] { return pci.hops.empty() || pci_links_changed(place_.pci_function, pci.hops); };
    if (turn.due(0, kFixtureRounds) || (turn.due(0, kSettingsRounds) && changed())) {
      pci.hops = read_pci_hops(place_.pci_function);
    }
    pci_errors_.read(place_.pci_function, turn.poll, pci);
    return pci;
  });
}

void DeviceReader::read(const DevicePlace& place, unsigned polls_in_round, bool thorough) {
  DeviceSnapshot& device = reading_.device;
  prefetch(this);
  prefetch_parts(device);
  device.read_at = std::chrono::steady_clock::now();
  const bool moved = place != place_;
  if (moved) {
    place_ = place;
    early_surveys_ = kEarlySurveys;
    close();
  }
  const Turn turn{++polls_, polls_in_round, thorough || moved};
  const bool surveying = survey_due(turn);
  if (surveying) {
    early_surveys_ = std::max(early_surveys_ - 1, 0);
    survey();
  }
  if (surveying || turn.due(0, kSettingsRounds)) read_labels();

  bool mtu_in_doubt = false;
  reading_.ethtool = {};
  for (PortSnapshot& port : device.ports) {
    PortReader& reader = ports_.at(port.number);
    mtu_in_doubt = reader.read(turn, netlink_, port) || mtu_in_doubt;
    if (!reader.ethtool_status()) reading_.ethtool = reader.ethtool_status();
  }
  if (turn.due(0)) {
    CounterWriter out(device.counters);
    counters_.read({.poll = turn.poll}, out);
  }
  read_pci(turn);

  // A new device's node in /dev comes a moment after the device.
  const bool works = device.verbs && device.verbs->problem == VerbsProblem::None;
  const Turn routine{turn.poll, turn.round, moved};
  verbs_due_ = source_.live && (mtu_in_doubt || routine.due(0, works ? kWorkingVerbsRounds : 1) ||
                                (!works && early_surveys_ > 0));
}

void DeviceReader::read_verbs() {
  DeviceSnapshot& device = reading_.device;
  std::vector<int> numbers;
  numbers.reserve(device.ports.size());
  for (const PortSnapshot& port : device.ports) numbers.push_back(port.number);
  const auto verbs = try_verbs(source_.sysfs, place_.name, numbers);
  if (!verbs) return;
  device.verbs = verbs->access;
  for (PortSnapshot& port : device.ports) {
    const auto mtu = verbs->active_mtus.find(port.number);
    port.active_mtu = mtu == verbs->active_mtus.end() ? std::nullopt : std::optional(mtu->second);
  }
}

}  // namespace rdmawatch
