#include "collectors/netdev.h"

#include <fmt/format.h>

#include <algorithm>

#include "collectors/files.h"
#include "collectors/values.h"
#include "model/text.h"

namespace rdmawatch {

OwnNetdev own_netdev(const std::string& device_path, int port, const OwnNetdev& known) {
  const std::string folder = device_path + "/device/net/";
  if (known.inode && inode_of(folder + known.name) == known.inode) return known;
  if (const auto parent = read_line(device_path + "/parent")) return {*parent};  // Soft-RoCE
  for (const std::string& name : names_in(folder)) {
    const std::string netdev = folder + name;
    const auto inode = inode_of(netdev);  // first, so that a rename in between leads to another search
    if (path_exists(netdev + "/parent")) continue;  // the IPoIB interface of a further partition
    // Older IPoIB drivers tell their ports apart by dev_id alone.
    const std::uint64_t index =
        std::max(read_number(netdev + "/dev_port").value_or(0), read_number(netdev + "/dev_id").value_or(0));
    if (index + 1 == static_cast<std::uint64_t>(port)) return {name, inode};
  }
  return {};
}

std::string addressed_netdev(const PortSnapshot& port, const std::string& own) {
  const auto best = port.gids ? best_gid(port.link_layer, *port.gids) : std::nullopt;
  return best && !best->netdev.empty() ? best->netdev : own;
}

NetdevLink::NetdevLink(const Source& source)
    : source_(source), mtu_("mtu", source.watch.get()), state_("operstate", source.watch.get()) {}

void NetdevLink::read(std::uint64_t poll, Netdev& netdev) {
  std::string folder = source_.sysfs + "/class/net/" + netdev.name;
  if (folder != folder_) close();
  folder_ = std::move(folder);
  netdev.mtu = mtu_.read(folder_, poll, parse_counter);
  const auto state = state_.read(
      folder_, poll, [](std::string_view text) { return std::optional<std::string>(trim(text)); });
  netdev.up = state && state != "unknown" ? std::optional(state == "up") : std::nullopt;
}

void NetdevLink::close() {
  for (PolledFile* file : {&mtu_, &state_}) {
    file->close();
    file->try_again();
  }
}

void read_arp_settings(const Source& source, Netdev& netdev) {
  if (source.procfs.empty()) return;
  const auto in_force = [&](const char* setting) -> std::optional<int> {
    const auto read = [&](const std::string& interface) {
      return read_number(fmt::format("{}/sys/net/ipv4/conf/{}/{}", source.procfs, interface, setting));
    };
    const auto own = read(netdev.name);
    if (!own) return std::nullopt;
    return static_cast<int>(std::max(*own, read("all").value_or(0)));
  };
  netdev.arp_ignore = in_force("arp_ignore");
  netdev.arp_announce = in_force("arp_announce");
  netdev.arp_filter = in_force("arp_filter");
}

}  // namespace rdmawatch
