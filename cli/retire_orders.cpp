#include "cli/retire_orders.h"

#include <algorithm>

#include <fmt/format.h>

#include "model/text.h"

namespace rdmawatch {
namespace {

struct RetireTarget {
  NamedPort device;
  std::vector<int> ports;
};

// Those that are present come first: a lost device's name may have passed to another.
std::vector<RetireTarget> retire_targets(const LocalReading& reading) {
  std::vector<RetireTarget> targets;
  for (const DeviceSnapshot& device : reading.snapshot.devices) {
    targets.push_back({{device.id, device.name, device.node_guid.value_or(0)}});
    for (const PortSnapshot& port : device.ports) targets.back().ports.push_back(port.number);
  }
  for (const DeviceHistory& device : reading.history.devices) {
    targets.push_back({{device.id, device.name, device.node_guid}});
    for (const PortHistory& port : device.ports) targets.back().ports.push_back(port.number);
  }
  for (const BareAdapter& adapter : reading.snapshot.host.bare_adapters) {
    targets.push_back({{adapter.address, adapter.address}});
  }
  for (const NamedPort& retired : reading.retirements.retired) {
    targets.push_back({{retired.device_id, retired.device, retired.node_guid}});
    if (retired.port) targets.back().ports.push_back(*retired.port);
  }
  return targets;
}

Result<NamedPort> find_named_port(const LocalReading& reading, const std::string& name) {
  const std::size_t slash = name.rfind('/');
  const std::vector<RetireTarget> targets = retire_targets(reading);
  std::vector<std::string> known;
  for (const RetireTarget& target : targets) {
    NamedPort found = target.device;
    if (found.device == name || found.device_id == name) return found;
    if (std::find(known.begin(), known.end(), found.device) == known.end()) known.push_back(found.device);
    if (found.device != name.substr(0, slash) && found.device_id != name.substr(0, slash)) continue;
    for (const int port : target.ports) {
      if (std::to_string(port) == name.substr(slash + 1)) found.port = port;
    }
    if (found.port) return found;
    return Error{fmt::format("{} has no port \"{}\"", found.device, name.substr(slash + 1))};
  }
  return Error{fmt::format("no device is named \"{}\"; this node has {}", name.substr(0, slash),
                           known.empty() ? "none" : list_in_words(known, 16))};
}

bool order_includes(const NamedPort& wide, const NamedPort& narrow) {
  return wide.covers(narrow.device_id, narrow.node_guid) && (!wide.port || wide.port == narrow.port);
}

std::uint64_t next_order_serial(const LocalReading& reading) {
  std::uint64_t highest = reading.history.forgotten_through;
  for (const NamedPort& order : reading.retirements.forgotten) highest = std::max(highest, order.serial);
  return highest + 1;
}

}  // namespace

std::string name_of(const NamedPort& port) {
  return port.port ? port_name(port.device, *port.port) : port.device;
}

Result<std::string> apply_retire_order(LocalReading& reading, RetireAction action, const std::string& name) {
  auto named = find_named_port(reading, name);
  if (!named) return named.error();
  const auto is_within = [&named](const NamedPort& order) { return order_includes(*named, order); };

  if (action == RetireAction::Forget) {
    named->serial = next_order_serial(reading);
    std::erase_if(reading.retirements.forgotten, is_within);
    reading.retirements.forgotten.push_back(*named);
    return fmt::format("The history of {} starts afresh.", name_of(*named));
  }
  std::vector<NamedPort>& retired = reading.retirements.retired;
  const auto wider = std::find_if(retired.begin(), retired.end(),
                                  [&named](const NamedPort& order) { return order_includes(order, *named); });
  if (action == RetireAction::Retire) {
    if (wider != retired.end()) return name_of(*named) + " is retired already.";
    std::erase_if(retired, is_within);
    retired.push_back(*named);
    return name_of(*named) + " is retired: it is still exported, but no longer judged.";
  }
  if (wider != retired.end() && !is_within(*wider)) {
    return Error{
        fmt::format("all of {0} is retired: undo that with `rdmawatch retire --undo {0}`", named->device)};
  }
  if (std::erase_if(retired, is_within) == 0) return name_of(*named) + " was not retired.";
  return name_of(*named) + " is judged again.";
}

}  // namespace rdmawatch
