#include <concepts>
#include <string>

#include "cli/azure_health.h"
#include "collectors/inspection.h"
#include "collectors/lldp.h"
#include "model/json.h"
#include "state/state_format.h"
#include "targets.h"

namespace rdmawatch::fuzz {
namespace {

template <typename Value>
Result<Value> read_as_state(std::string_view input, Result<Value> (*parse)(std::string_view),
                            std::string (*write)(const Value&)) {
  auto value = parse(input);
  if (!value) {
    require_printable(value.error().message);
    return value;
  }
  const auto again = parse(write(*value));
  require(static_cast<bool>(again), "what is written reads again");
  if constexpr (std::equality_comparable<Value>) require(*again == *value, "state survives its file");
  return value;
}

void read_as_state_files(std::string_view input) {
  static_cast<void>(read_as_state(input, parse_release, release_text));
  auto history = read_as_state(input, parse_history, history_text);
  const auto retirements = read_as_state(input, parse_retirements, retirements_text);
  if (history && retirements) forget_devices(*history, *retirements);

  auto orders = read_as_state(input, parse_maintenance_orders, maintenance_orders_text);
  if (!orders) return;
  for (const bool earlier_boot : {false, true}) {
    orders->earlier_boot = earlier_boot;
    for (const MaintenanceWindow& window : orders->open_at({Instant(1h), WallTime(1'800'000'000s)}, {})) {
      require(window.remaining > 0s && window.remaining <= kLongestMaintenance, "an open window ends");
      require_printable(maintenance_text(window));
    }
  }
}

void read_as_inspection(const std::string& path) {
  HostSnapshot host;
  host.boot_id = "b";
  host.uptime = 100s;
  const auto inspection = read_inspection(path, host);
  if (!inspection) return require_printable(inspection.error().message);
  for (const auto& [netdev, module] : inspection->modules) require_printable(module.vendor + module.part);
  const auto again = read_inspection(tree_holding(inspection_text(*inspection)) + "/input", host);
  require(again && again->modules.size() == inspection->modules.size(), "what is written reads again");
}

void read_as_azure_files(const std::string& root) {
  Report report;
  report.snapshot.host.uptime = 0s;
  // With flags in place of cloud-init's values, the input can be a KVP pool.
  const std::string id = "/subscriptions/s/resourceGroups/g/providers/Microsoft.Compute/virtualMachines/v";
  for (const std::string& resource_id : {std::string(), id}) {
    const auto machine = identify_azure_vm({.resource_id = resource_id, .rootfs = root}, report);
    require_printable(machine ? machine->physical_host : machine.error().message);
    if (machine) require(static_cast<bool>(parse_json(azure_health_json({}, *machine))), "a report is JSON");
  }
}

}  // namespace

void files(std::string_view input) {
  read_as_state_files(input);
  if (const auto neighbours = parse_lldp_neighbours(input)) {
    for (const auto& [interface, neighbour] : *neighbours) {
      require(!neighbour.switch_name.empty(), "a neighbour has a name");
      require_printable(interface + neighbour.switch_name);
    }
  }
  const std::string root = tree_holding(input);
  read_as_azure_files(root);
  read_as_inspection(root + "/input");
}

}  // namespace rdmawatch::fuzz
