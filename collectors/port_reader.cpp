#include "collectors/port_reader.h"

#include <algorithm>
#include <cstdint>
#include <tuple>

#include "collectors/values.h"
#include "model/text.h"

namespace rdmawatch {
namespace {

// Places in the round. The first six polls of a round have the most error counters to read.
constexpr std::size_t kLinkPlace = 6;
constexpr std::size_t kAddressPlace = 8;

// Short, since the node's verdict is unknown meanwhile.
constexpr unsigned kLongestPauseOfState = 3;
constexpr std::size_t kPKeysPerRound = 3;
constexpr std::size_t kSpareRoceGids = 4;
// Longer than the window in which the rules count timeouts.
constexpr unsigned kPollsOfSuspicion = 20;
// Polls this slow ask little enough of the hardware without leaving anything out.
constexpr unsigned kRoundOfSlowPolls = 3;

// A sum that moves when a connection or the link is in trouble.
std::uint64_t signs_of_trouble(const Measures& measures) {
  std::uint64_t sum = 0;
  for (const Measure measure :
       {Measure::AckTimeouts, Measure::RetriesExceeded, Measure::LinkRecoveries, Measure::LinkDowns}) {
    sum += measures[measure].value_or(Tally{}).increase;
  }
  return sum;
}

}  // namespace

PortReader::PortReader(const Source& source, int number)
    : source_(source), number_(number), state_("state", Backoff(kLongestPauseOfState)) {}

void PortReader::suspect() {
  link_unsettled_ = link_unsettled_ || suspect_polls_ == 0;  // a link that retrains can come back slower
  suspect_polls_ = kPollsOfSuspicion;
}

bool PortReader::suspected(const Turn& turn) const {
  return suspect_polls_ > 0 || turn.round <= kRoundOfSlowPolls;
}

void PortReader::read_link_layer(PortSnapshot& port) const {
  if (const auto layer = read_line(path_ + "/link_layer")) port.link_layer = parse_link_layer(*layer);
}

void PortReader::scan(const std::string& device_path, const std::string& driver, PortSnapshot& port) {
  device_path_ = device_path;
  asks_firmware_ = driver.starts_with("mlx5");
  path_ = device_path + "/ports/" + std::to_string(number_);
  port.number = number_;
  renew(own_netdev_, [&] { return own_netdev(device_path, number_); });
  read_link_layer(port);
  for (CounterFolder* folder : {&counters_, &extended_counters_, &hw_counters_}) folder->scan(path_);
}

void PortReader::reset() {
  for (PolledFile* file : {&state_, &physical_state_, &rate_, &lid_, &sm_lid_}) file->try_again();
  for (CounterFolder* folder : {&counters_, &extended_counters_, &hw_counters_}) folder->reset();
  netlink_backoff_.reset();
  traffic_watch_ = {};
}

// True when it changed.
bool PortReader::read_state(const Turn& turn, PortSnapshot& port) {
  const auto link = link_watch_.look(turn, port, own_netdev_, asks_firmware_ ? &counters_ : nullptr);
  if (link.changed) suspect();
  const bool follows_watch = asks_firmware_ || port.link_layer == LinkLayer::Ethernet;
  if (follows_watch && !link.state_due && !suspected(turn)) return false;
  const auto before = port.state;
  renew(port.state, [&] { return state_.read(Folder(path_), turn.poll, parse_port_state); });
  if (port.state == before || !port.state) return false;
  if (before) suspect();
  // What failed in the old state may work in the new one.
  for (PolledFile* file : {&physical_state_, &rate_, &lid_, &sm_lid_}) file->try_again();
  for (CounterFolder* folder : {&counters_, &extended_counters_, &hw_counters_}) folder->try_again();
  pkeys_backoff_.reset();
  return true;
}

// These files are read one after another, so a change may fall between them: after one they are read again.
void PortReader::read_link(const Turn& turn, PortSnapshot& port) {
  if (!turn.due(kLinkPlace) && !link_unsettled_) return;
  const bool ethernet = port.link_layer == LinkLayer::Ethernet;
  const Folder folder(path_);
  if (calm(turn) && !link_unsettled_ && !turn.due(kLinkPlace, kCalmRounds)) {
    // Another subnet manager takes over with no sign on the link.
    if (ethernet || port.state == PortState::Down) return;
    if (sm_lid_.read(folder, turn.poll, parse_lid) == port.sm_lid) return;
  }
  const auto link = [&port] {
    return std::tuple(port.physical_state, port.rate ? port.rate->bits_per_second : 0, port.lid, port.sm_lid);
  };
  const auto before = link();
  renew(port.physical_state, [&] { return physical_state_.read(folder, turn.poll, parse_physical_state); });
  // mlx5 gives a bond the first member's rate, and makes up 40 Gb/s when that has no link. Others give the
  // sum.
  if (port.bond && std::ranges::count(port.bond->members, std::optional(false), &BondMember::up) > 0) {
    port.rate.reset();
  } else {
    renew(port.rate, [&] { return rate_.read(folder, turn.poll, parse_rate); });
  }
  if (!ethernet || turn.due(kLinkPlace, kCalmRounds)) {
    renew(port.lid, [&] { return lid_.read(folder, turn.poll, parse_lid); });
    renew(port.sm_lid, [&] { return sm_lid_.read(folder, turn.poll, parse_lid); });
  }
  link_unsettled_ = port.active() && link() != before;
}

void PortReader::read_addresses(const Turn& turn, PortSnapshot& port) {
  const bool infiniband = port.link_layer == LinkLayer::InfiniBand;
  if (turn.thorough) {
    gids_.read_whole(path_);
  } else if (!infiniband || turn.due(kAddressPlace, kSettingsRounds)) {  // only RoCE's follow IP addresses
    gids_.check(path_, infiniband ? 1 : kSpareRoceGids, SIZE_MAX);       // from the kernel's cache
  }
  port.gids = gids_.entries();

  if (!pkeys_backoff_.allows(turn.poll)) return;
  if (turn.thorough) {
    pkeys_.read_whole(path_);
  } else if (infiniband && (port.state != PortState::Down || turn.due(kAddressPlace, kCalmRounds))) {
    pkeys_.check(path_, 1, kPKeysPerRound);
  }
  port.pkeys = pkeys_.entries();
  port.pkey_indexes = pkeys_.slots_in_use();
  if (port.pkeys) {
    pkeys_backoff_.reset();
  } else if (path_exists(path_ + "/pkeys")) {
    pkeys_backoff_.failed(turn.poll);
  }
}

void PortReader::read_netdev(const Turn& turn, PortSnapshot& port) {
  renew(port.netdev, [&]() -> std::optional<Netdev> {
    const std::string name = addressed_netdev(port, own_netdev_);
    if (name.empty()) return std::nullopt;
    const bool known = port.netdev && port.netdev->name == name;
    Netdev netdev = known ? *port.netdev : Netdev{.name = printable(name)};
    read_netdev_link(source_, netdev);
    if (!known || turn.due(kAddressPlace, kSettingsRounds)) read_arp_settings(source_, netdev);
    return netdev;
  });
}

// Only the vendor's driver has this file.
void PortReader::read_forced_class(PortSnapshot& port) const {
  renew(port.forced_traffic_class, [&]() -> std::optional<int> {
    constexpr std::string_view kGlobal = "Global tclass=";
    if (port.link_layer != LinkLayer::Ethernet) return std::nullopt;
    const auto rules = read_page(device_path_ + "/tc/" + std::to_string(number_) + "/traffic_class");
    if (!rules) return std::nullopt;
    for (const std::string_view line : split(*rules, '\n')) {
      if (!line.starts_with(kGlobal)) continue;
      const auto value = parse_unsigned(trim(line.substr(kGlobal.size())));
      if (value && *value <= UINT8_MAX) return static_cast<int>(*value);
    }
    return std::nullopt;
  });
}

void PortReader::read_qos(const Turn& turn, PortSnapshot& port) {
  if (!reads_lossless_ || port.link_layer != LinkLayer::Ethernet || !port.netdev)
    return port.lossless.reset();
  if (qos_.read(turn, own_netdev_.empty() ? port.netdev->name : own_netdev_)) ethtool_.renew_names();
  if (!port.lossless) port.lossless.emplace();
  port.lossless->settings = qos_.settings();
}

bool PortReader::traffic_due(const Turn& turn, PortSnapshot& port) {
  TrafficWatch::Outcome outcome{.rest_due = turn.thorough || !calm(turn)};
  if (!port.active()) {
    outcome.rest_due = outcome.rest_due || !port.state || turn.due(0, kCalmRounds);
  } else if (asks_firmware_) {
    outcome = traffic_watch_.look(counters_, turn, outcome.rest_due);
  }
  if (outcome.rest_due) packets_read_at_ = turn.began;
  if (outcome.rest_due || outcome.bytes_read) bytes_read_at_ = turn.began;
  port.packets_age = turn.began - packets_read_at_;
  port.bytes_age = turn.began - bytes_read_at_;
  return outcome.rest_due;
}

std::vector<Counter> PortReader::read_hw_counters(const Turn& turn, RdmaNetlink& netlink) {
  if (source_.live && netlink_backoff_.allows(turn.poll)) {
    auto counters = netlink.read_hw_counters(number_);
    if (counters) netlink_backoff_.reset();
    if (counters && counters->size() <= kMostCountersInFolder) {
      hw_counters_.read_settings(turn, *counters);
      return std::move(*counters);
    }
    netlink_backoff_.failed(turn.poll);
  }
  std::vector<Counter> counters;
  // mlx5 refreshes the whole set for any file, so none is left for another poll.
  hw_counters_.read({turn.poll, turn.round, turn.thorough || calm(turn)}, counters);
  return counters;
}

void PortReader::read_counters(const Turn& turn, RdmaNetlink& netlink, PortSnapshot& port) {
  const bool ethernet = port.link_layer == LinkLayer::Ethernet;
  const bool ethtool_due = ethernet && port.netdev && link_watch_.ethtool_due(turn, port, suspected(turn));
  if (source_.live && ethtool_due) {
    ethtool_status_ = ethtool_.read(own_netdev_.empty() ? port.netdev->name : own_netdev_);
    if (port.lossless) {
      take_lossless_statistics(ethtool_.lossless_counters(), *port.lossless);
      port.lossless->counted_at = std::chrono::steady_clock::now();
    }
  }
  CounterPace pace{.traffic = traffic_due(turn, port)};
  if (calm(turn)) {
    pace.other_rounds = kCalmRounds;
    // On Ethernet these are InfiniBand's registers, and no rule counts the errors of a link that is down.
    if (ethernet || port.state == PortState::Down) pace.error_rounds = kCalmRounds;
  }
  if (pace.traffic) latest_hw_counters_ = read_hw_counters(turn, netlink);
  port.counters = latest_hw_counters_;
  counters_.read(turn, port.counters, pace);
  extended_counters_.read(turn, port.counters, pace);
  if (!port.netdev) ethtool_.clear();
  port.counters.insert(port.counters.end(), ethtool_.counters().begin(), ethtool_.counters().end());
  bond_.read_errors(turn, ethtool_due, port);
  const std::uint64_t trouble_before = signs_of_trouble(port.measures);
  tracker_.update(port);
  if (signs_of_trouble(port.measures) > trouble_before) suspect();
}

bool PortReader::read(Turn turn, RdmaNetlink& netlink, PortSnapshot& port) {
  const auto netdev_mtu = [&port] { return port.netdev ? port.netdev->mtu : std::nullopt; };
  const auto mtu_before = netdev_mtu();
  if (suspect_polls_ > 0) --suspect_polls_;
  const bool state_changed = read_state(turn, port);
  if (state_changed) read_link_layer(port);
  const bool had_bond = port.bond.has_value();
  const bool member_changed = bond_.read_links(turn, device_path_, own_netdev_, port);
  if (member_changed && had_bond) suspect();
  turn.thorough = turn.thorough || state_changed || member_changed;
  read_link(turn, port);
  if (turn.due(kAddressPlace)) {
    read_addresses(turn, port);
    read_netdev(turn, port);
  }
  if (turn.due(kAddressPlace, kSettingsRounds)) read_forced_class(port);
  read_qos(turn, port);
  read_counters(turn, netlink, port);
  return state_changed || netdev_mtu() != mtu_before;
}

}  // namespace rdmawatch
