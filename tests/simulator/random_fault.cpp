#include "simulator/random_fault.h"

#include <fmt/format.h>

#include <array>

#include "model/catalogue.h"
#include "simulator/faults.h"

namespace rdmawatch::sim {
namespace {

struct Injector {
  Fabric& fabric;
  int node;
  int neighbour;
  int rail;

  [[nodiscard]] Port& port() const { return fabric.network().port({node, rail}); }

  [[nodiscard]] std::function<void()> filter(Filter added) const {
    Network& network = fabric.network();
    return [&network, id = network.add_filter(std::move(added))] { network.remove_filter(id); };
  }

  [[nodiscard]] std::string on(int where, const std::string& text) const {
    return fmt::format("{} {} {}", node_name(where), fabric.network().port({where, rail}).device, text);
  }

  [[nodiscard]] ActiveFault own_fault(std::string kind, Code code, std::function<void()> heal) const {
    return {std::move(kind),
            {node},
            node,
            {on(node, fmt::format("{} node critical culprit={}", name_of(code), node_name(node)))},
            {code, Code::PeerIsolated},
            std::move(heal)};
  }

  [[nodiscard]] ActiveFault pair_fault(std::string kind, Code code, Filter added, const char* here = "",
                                       const char* there = "") const {
    const std::string what = fmt::format("{} fabric {} peer=", name_of(code), name_of(entry_of(code).worst));
    return {std::move(kind),
            {node, neighbour},
            std::nullopt,
            {on(node, what + node_name(neighbour) + here), on(neighbour, what + node_name(node) + there)},
            {code},
            filter(std::move(added))};
  }

  [[nodiscard]] ActiveFault isolated_port() const {
    return own_fault("isolated port", Code::PortIsolated, filter(black_hole({node}, rail)));
  }
  [[nodiscard]] ActiveFault isolated_node() const {
    return own_fault("isolated node", Code::PortIsolated, filter(black_hole({node})));
  }
  [[nodiscard]] ActiveFault port_down() const {
    port().active = false;
    return own_fault("port down", Code::PortDown, [&port = port()] { port.active = true; });
  }
  [[nodiscard]] ActiveFault one_way() const {
    return pair_fault("one-way cut", Code::PathBroken, one_way_cut(node, neighbour, rail), " outbound",
                      " inbound");
  }
  [[nodiscard]] ActiveFault two_way() const {
    return pair_fault("two-way cut", Code::PathBroken, two_way_cut(node, neighbour, rail), " both", " both");
  }
  [[nodiscard]] ActiveFault mtu() const {
    return pair_fault("MTU black hole", Code::MtuBlackhole,
                      only_full_size(two_way_cut(node, neighbour, rail)));
  }
  [[nodiscard]] ActiveFault slow() const {
    return pair_fault("20 ms of delay", Code::PathSlow, delaying(10ms, two_way_cut(node, neighbour, rail)));
  }
  [[nodiscard]] ActiveFault killed() const {
    fabric.node(node).kill();
    return {"killed daemon",
            {node},
            node,
            {fmt::format("{0} peer_agent_down peer warning peer={1} culprit={1}", node_name(neighbour),
                         node_name(node))},
            {Code::PeerAgentDown},
            [&host = fabric.node(node)] { host.start(); }};
  }
  [[nodiscard]] ActiveFault addressing() const {
    if (fabric.network().options().link_layer == LinkLayer::Ethernet) {
      return pair_fault("no ARP", Code::AddressUnresolved, with_arp(two_way_cut(node, neighbour, rail)));
    }
    const auto heal = [&port = port(), pkeys = port().pkeys] { port.pkeys = pkeys; };
    port().pkeys = {0x800b};
    return own_fault("wrong partition", Code::PartitionMismatch, heal);
  }
};

}  // namespace

ActiveFault inject_fault(Fabric& fabric, int number, int node, int neighbour) {
  static constexpr std::array kKinds{
      &Injector::isolated_port, &Injector::isolated_node, &Injector::port_down,
      &Injector::one_way,       &Injector::two_way,       &Injector::mtu,
      &Injector::slow,          &Injector::killed,        &Injector::addressing};
  Network& network = fabric.network();
  const Injector injector{
      fabric, node, neighbour,
      static_cast<int>(network.random()() % static_cast<unsigned>(network.options().rails))};
  return (injector.*kKinds[static_cast<std::size_t>(number) % kKinds.size()])();
}

}  // namespace rdmawatch::sim
