#include "collectors/routing.h"

#include <ifaddrs.h>
#include <linux/fib_rules.h>
#include <linux/rtnetlink.h>
#include <netinet/in.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "collectors/files.h"
#include "collectors/netlink.h"
#include "model/text.h"
#include "model/text_file.h"

namespace rdmawatch {
namespace {

constexpr std::size_t kIpv4Bytes = 4;

// From an IPv4 or IPv6 address in network order.
Gid gid_from_bytes(std::string_view bytes) {
  Gid gid;
  if (bytes.size() > gid.bytes.size()) return gid;
  if (bytes.size() == kIpv4Bytes) gid.bytes[10] = gid.bytes[11] = 0xff;
  std::copy(bytes.begin(), bytes.end(), gid.bytes.end() - bytes.size());
  return gid;
}

template <typename Address>
std::string_view bytes_in(const Address& address) {
  return {reinterpret_cast<const char*>(&address), sizeof address};
}

std::string_view address_bytes(const sockaddr* address) {
  if (address == nullptr) return {};
  if (address->sa_family == AF_INET) return bytes_in(reinterpret_cast<const sockaddr_in*>(address)->sin_addr);
  if (address->sa_family == AF_INET6)
    return bytes_in(reinterpret_cast<const sockaddr_in6*>(address)->sin6_addr);
  return {};
}

InterfaceAddress masked_address(std::string_view address, std::string_view mask) {
  int length = 0;
  for (const char byte : mask) length += std::popcount(static_cast<unsigned char>(byte));
  return {gid_from_bytes(address), length};
}

bool subnet_holds(const InterfaceAddress& subnet, const Gid& address) {
  if (subnet.address.is_ipv4() != address.is_ipv4()) return false;
  int bits = subnet.prefix_length + (address.is_ipv4() ? 96 : 0);
  for (std::size_t index = 0; index < address.bytes.size() && bits > 0; ++index, bits -= 8) {
    if ((address.bytes[index] ^ subnet.address.bytes[index]) >> std::max(8 - bits, 0) != 0) return false;
  }
  return true;
}

void add_interface_addresses(Routing& routing) {
  ifaddrs* first = nullptr;
  if (::getifaddrs(&first) != 0) {
    note_shortage(errno);
    return;
  }
  const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> owner(first, ::freeifaddrs);
  for (const ifaddrs* each = first; each != nullptr; each = each->ifa_next) {
    const std::string_view address = address_bytes(each->ifa_addr);
    const std::string_view label = each->ifa_name;  // "eth0:1" is an address of eth0
    if (address.empty()) continue;
    routing.addresses.emplace(printable(label.substr(0, label.find(':'))),
                              masked_address(address, address_bytes(each->ifa_netmask)));
  }
}

void add_vrf_members(const std::string& sysfs, Routing& routing) {
  for (const auto& [name, address] : routing.addresses) {
    const std::string master = sysfs + "/class/net/" + name + "/master";
    if (path_exists(master) && !path_exists(master + "/bonding") && !path_exists(master + "/bridge")) {
      routing.in_vrf.insert(name);
    }
  }
}

void add_routing_rules(const std::string& sysfs, Routing& routing) {
  NetlinkRequest request(RTM_GETRULE, NLM_F_DUMP);
  mnl_nlmsg_put_extra_header(request.header(), sizeof(fib_rule_hdr));
  std::vector<InterfaceAddress> sources;
  bool has_vrfs = false;
  const Status asked = NetlinkSocket(NETLINK_ROUTE).ask(request, [&](const nlmsghdr& message) {
    has_vrfs = has_vrfs || Attributes(message, sizeof(fib_rule_hdr)).find(FRA_L3MDEV) != nullptr;
    if (const auto source = source_of_rule(message)) sources.push_back(*source);
  });
  if (asked) routing.rule_sources = std::move(sources);
  if (has_vrfs) add_vrf_members(sysfs, routing);
}

// Its columns: interface, destination, gateway, flags, two counts, metric, mask.
void add_route_table(const Source& source, Routing& routing) {
  const auto table = read_text_file(source.procfs + "/net/route", 1U << 20U);
  if (!table) {
    note_shortage(table.error().code);
    return;
  }
  std::uint64_t best_metric = UINT64_MAX;
  for (const std::string_view line : split(*table, '\n')) {
    const auto fields = split(line, '\t');
    const auto word = [&fields](std::size_t column) {
      return static_cast<std::uint32_t>(parse_unsigned("0x" + std::string(trim(fields[column]))).value_or(0));
    };
    if (fields.size() < 8) continue;
    if (const auto metric = parse_unsigned(trim(fields[6]));
        metric && word(7) == 0 && *metric < best_metric) {
      best_metric = *metric;
      routing.default_interface = printable(fields[0]);
    }
    if (source.live || word(2) != 0 || word(7) == 0) continue;
    routing.subnets.emplace(printable(fields[0]), masked_address(bytes_in(word(1)), bytes_in(word(7))));
  }
}

}  // namespace

std::optional<InterfaceAddress> source_of_rule(const nlmsghdr& message) {
  if (mnl_nlmsg_get_payload_len(&message) < sizeof(fib_rule_hdr)) return std::nullopt;
  const auto* rule = static_cast<const fib_rule_hdr*>(mnl_nlmsg_get_payload(&message));
  if (rule->src_len == 0 || rule->action != FR_ACT_TO_TBL || (rule->flags & FIB_RULE_INVERT) != 0)
    return std::nullopt;
  return InterfaceAddress{gid_from_bytes(Attributes(message, sizeof *rule).bytes(FRA_SRC)), rule->src_len};
}

Routing read_routing(const Source& source) {
  Routing routing;
  if (source.live) {
    add_interface_addresses(routing);
    add_routing_rules(source.sysfs, routing);
  }
  if (!source.procfs.empty()) add_route_table(source, routing);
  return routing;
}

void Routing::describe(PortSnapshot& port) const {
  if (!port.netdev) return;
  Netdev& netdev = *port.netdev;
  netdev.default_route = netdev.name == default_interface;
  for (auto [each, end] = addresses.equal_range(netdev.name); each != end; ++each) {
    netdev.addresses.push_back(each->second);
  }
  for (auto [each, end] = subnets.equal_range(netdev.name); each != end && port.gids; ++each) {
    for (const GidEntry& entry : *port.gids) {
      if (entry.netdev != netdev.name || !subnet_holds(each->second, entry.gid)) continue;
      if (std::ranges::find(netdev.addresses, entry.gid, &InterfaceAddress::address) !=
          netdev.addresses.end())
        continue;
      netdev.addresses.push_back({entry.gid, each->second.prefix_length});
    }
  }
  if (!rule_sources) return;
  netdev.source_routed = in_vrf.contains(netdev.name);
  for (const InterfaceAddress& own : netdev.addresses) {
    for (const InterfaceAddress& selected : *rule_sources) {
      if (subnet_holds(selected, own.address)) netdev.source_routed = true;
    }
  }
}

}  // namespace rdmawatch
