// The findings of `rdmawatch test`, in the daemon's codes.
#include <algorithm>
#include <set>
#include <utility>

#include <fmt/format.h>
#include <boost/algorithm/string/replace.hpp>

#include "diagnosis/findings/node_findings.h"
#include "diagnosis/findings/path_findings.h"
#include "diagnosis/settings_comparison.h"
#include "probe/reach/causes.h"
#include "probe/reach/verdict.h"

namespace rdmawatch {
namespace {

class CauseWriter {
 public:
  CauseWriter(const ReachMatrix& matrix, const ReachCause& cause)
      : matrix_(matrix),
        cause_(cause),
        first_(cause.faults.front()),
        ends_{matrix.node_name(first_.near), matrix.facts(first_.near), matrix.node_name(first_.far),
              matrix.facts(first_.far)},
        ports_(matrix.ports_in_words(cause.ports)) {}

  [[nodiscard]] Finding finding() const {
    Finding finding = by_extent();
    const bool one_node = cause_.extent == FaultExtent::OwnPorts || cause_.extent == FaultExtent::OneNode ||
                          cause_.extent == FaultExtent::OnePair;
    const bool one_port = one_node && cause_.ports.size() == 1;
    finding.device = one_port ? ends_.ours.device : "";
    finding.port = one_port ? std::optional(ends_.ours.port) : std::nullopt;
    finding.peer = cause_.extent == FaultExtent::OnePair ? ends_.peer : "";
    if (cause_.extent != FaultExtent::OnePair) finding.direction.reset();
    if (cause_.extent == FaultExtent::OwnPorts) finding.culprit = ends_.node;
    const std::size_t paths = cause_.faults.size();
    if (paths > 1)
      finding.evidence.push_back(fmt::format("{} paths have it; these are the ends of one", paths));
    finding.evidence.push_back(describe_port(std::string(ends_.node), ends_.ours));
    finding.evidence.push_back(describe_port(std::string(ends_.peer), ends_.theirs));
    return finding;
  }

 private:
  [[nodiscard]] Finding by_extent() const {
    switch (cause_.extent) {
      case FaultExtent::OwnPorts: return of_own_ports();
      case FaultExtent::SharedPorts: return at_switch(common_switch(), of_shared_ports());
      case FaultExtent::Split: return at_switch(common_switch(), of_split());
      case FaultExtent::OneNode:
      case FaultExtent::OnePair:
      case FaultExtent::Scattered: break;
    }
    Finding finding = of_first_path();
    if (cause_.extent == FaultExtent::Scattered) {
      finding.summary += fmt::format(" It is the same on {} paths, among {}.", cause_.faults.size(), ports_);
    } else if (cause_.faults.size() > 1) {
      finding.summary += fmt::format(" It is the same on {} paths, between {} and {}.", cause_.faults.size(),
                                     ports_, peers());
    }
    return finding;
  }

  [[nodiscard]] Finding of_first_path() const {
    const PortFacts& ours = ends_.ours;
    const PortFacts& theirs = ends_.theirs;
    switch (cause_.symptom) {
      case ReachSymptom::FullSize: return mtu_blackhole_finding(ends_, std::min(ours.mtu, theirs.mtu));
      case ReachSymptom::Class:
        return traffic_class_dropped_finding(ends_, first_.outcome->dropped_classes,
                                             first_.outcome->passing_class);
      case ReachSymptom::JobPartition: return job_partition_finding(ends_.near(), ours, ends_.far(), theirs);
      case ReachSymptom::Mtu:
        return mtu_mismatch_finding(ends_.near(), ours.mtu, ends_.far(), theirs.mtu, ours.link_layer);
      case ReachSymptom::Partial:
        return ends_.roce() ? path_partial_finding(ends_) : path_lossy_finding(ends_);
      case ReachSymptom::Cut: break;
    }
    return known_reason(ends_.near(), ends_.far())
        .value_or(path_broken_finding(ends_, first_.lost, cause_.ends_reach_others));
  }

  [[nodiscard]] Finding of_own_ports() const {
    const bool several = cause_.ports.size() > 1;
    Finding finding = known_reason(ports_, "its peers")
                          .value_or(port_isolated_finding(std::string(ends_.node), ports_, ends_.roce()));
    if (cause_.symptom == ReachSymptom::FullSize) {
      finding = of_first_path();
      finding.summary =
          fmt::format("All paths of {} drop full-size packets, unlike its peers' other paths.", ports_);
      finding.advice =
          fmt::format("Drain this node, and raise the MTU of its switch port{}.", several ? "s" : "");
    } else if (finding.code == Code::PortIsolated && several) {
      finding.summary =
          fmt::format("{} are active but reach no peer, while the peers reach each other.", ports_);
    }
    // As with the daemon: a netmask or a route may be as wrong on the other side.
    if (finding.code != Code::AddressUnresolved) finding.scope = Scope::Node;
    finding.evidence.push_back(fmt::format("it fails with {}, which answer over TCP", peers()));
    return finding;
  }

  [[nodiscard]] Finding of_shared_ports() const {
    if (cause_.symptom == ReachSymptom::Cut) {
      const std::string summary =
          fmt::format("No peer is reached from {}, and no one node is shown to be the cause.", ports_);
      return known_reason(ports_, "their peers").value_or(no_peer_reachable_finding(summary, ends_.roce()));
    }
    Finding finding = of_first_path();
    finding.summary = fmt::format(
        "All paths of {} drop full-size packets, and no one node is shown to be the cause.", ports_);
    return finding;
  }

  [[nodiscard]] Finding of_split() const {
    std::vector<std::string> group;
    group.reserve(cause_.ports.size());
    for (const std::size_t port : cause_.ports) group.push_back(matrix_.node_name(port));
    Finding finding = fabric_split_finding(ports_, hosts_in_words(group), peers());
    finding.evidence.emplace_back("the nodes of each group reach each other");
    if (share_no_partition()) return partition_mismatch_finding(ports_, peers());
    return finding;
  }

  [[nodiscard]] bool share_no_partition() const {
    return std::ranges::all_of(cause_.faults, [this](const PathFault& fault) {
      return compare_ports(matrix_.facts(fault.near), matrix_.facts(fault.far)).partition ==
             Agreement::Differ;
    });
  }

  // For a cut that the ports' settings or the kind of failure explain.
  [[nodiscard]] std::optional<Finding> known_reason(const std::string& near, const std::string& far) const {
    if (share_no_partition()) return partition_mismatch_finding(near, far);
    const auto unresolved = [](const PathFault& fault) {
      return fault.outcome->kind == ReachOutcome::Unresolved;
    };
    if (std::ranges::all_of(cause_.faults, unresolved))
      return address_unresolved_finding(near, far, ends_.roce());
    return std::nullopt;
  }

  [[nodiscard]] std::string peers() const {
    std::set<std::string> names;
    for (const PathFault& fault : cause_.faults) names.insert(matrix_.node_name(fault.far));
    return hosts_in_words(names);
  }

  [[nodiscard]] std::string common_switch() const {
    const std::string& name = matrix_.facts(cause_.ports.front()).switch_name;
    const auto is_on_it = [&](std::size_t port) { return matrix_.facts(port).switch_name == name; };
    return cause_.ports.size() > 1 && std::ranges::all_of(cause_.ports, is_on_it) ? name : "";
  }

  const ReachMatrix& matrix_;
  const ReachCause& cause_;
  const PathFault& first_;
  PathEnds ends_;
  std::string ports_;
};

// Its daemon's words where it has any, since it knows whether a switch took other nodes' links too.
void add_unusable_ports(const ReachNode& node, std::vector<Finding>& findings) {
  std::vector<Finding> own = node.findings;
  for (const PortFacts& port : node.ports) {
    const auto is_about_it = [&port](const Finding& finding) {
      return finding.device == port.device && finding.port.value_or(port.port) == port.port;
    };
    if (port.active || port.in_maintenance || std::ranges::any_of(own, is_about_it)) continue;
    Finding& down = own.emplace_back(port_down_finding(
        {.name = port_name(port.device, port.port), .ethernet = port.link_layer == LinkLayer::Ethernet}));
    down.device = port.device;
    down.port = port.port;
  }
  for (Finding& finding : own) {
    finding.summary = fmt::format("{}: {}", node.name, finding.summary);
    if (finding.scope == Scope::Node) finding.culprit = node.name;
    findings.push_back(std::move(finding));
  }
}

}  // namespace

std::vector<Finding> reach_findings(const ReachMatrix& matrix) {
  std::vector<Finding> findings;
  for (const ReachNode& node : matrix.nodes()) add_unusable_ports(node, findings);
  for (const ReachCause& cause : reach_causes(matrix))
    findings.push_back(CauseWriter(matrix, cause).finding());
  // The reader is on another node, and must not drain that.
  for (Finding& finding : findings) {
    if (!finding.culprit.empty())
      boost::replace_first(finding.advice, "Drain this node", "Drain " + finding.culprit);
  }
  return findings;
}

}  // namespace rdmawatch
