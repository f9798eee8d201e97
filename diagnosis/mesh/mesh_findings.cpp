#include "diagnosis/mesh/mesh_findings.h"

#include <fmt/format.h>

#include "diagnosis/mesh/quoting.h"
#include "model/text.h"

namespace rdmawatch {
namespace {

constexpr const char* kPartitionAdvice =
    "Have the subnet manager put both ports in one partition, at least one as a full member. On Azure, the "
    "VMs must be in the same scale set (with a single placement group) or availability set; give each set a "
    "peer list of its own.";
constexpr const char* kArpAdvice =
    "Check the VLAN, the netmask and the route on both interfaces, and that no switch or firewall filters "
    "ARP "
    "or neighbour discovery. `ip neigh` shows the entries that failed.";

Finding cut_off(const PortSurvey& survey, const Testimony& testimony, Code code) {
  Finding finding = finding_on(survey, code, Severity::Critical);
  std::vector<std::string> peers;
  peers.reserve(testimony.failed.size());
  for (const Contact* contact : testimony.failed) peers.push_back(contact->peer.name);
  const Contact& first = *testimony.failed.front();
  finding.evidence = {quote_port(survey.view.self, survey.local()), quote_port(first.peer.name, first.remote),
                      fmt::format("no beat reaches {}, which answer over TCP", list_in_words(peers))};
  if (first.unresolved()) finding.evidence.push_back(quote_failure(survey, first));
  if (!testimony.witnesses.empty()) {
    finding.evidence.push_back(list_in_words(testimony.witnesses) +
                               " reached other nodes on this rail meanwhile");
  }
  if (!testimony.victims.empty()) {
    finding.evidence.push_back("also cut off on this rail: " + list_in_words(testimony.victims));
  }
  if (!survey.local().reached_peer) finding.evidence.emplace_back("this port has never reached a peer");
  return finding;
}

void blame_this_node(const PortSurvey& survey, Finding& finding) {
  finding.scope = Scope::Node;
  finding.culprit = survey.view.self;
}

}  // namespace

Finding port_isolated(const PortSurvey& survey, const Testimony& testimony) {
  Finding finding = cut_off(survey, testimony, Code::PortIsolated);
  blame_this_node(survey, finding);
  finding.summary = near_end(survey) + " is active but reaches no peer, while the peers reach each other.";
  finding.advice =
      survey.roce()
          ? "Drain this node. Check its switch port (VLAN, ACLs, PFC), then its address, routes and "
            "firewall, then the cable."
          : "Drain this node. Have its switch port, its routes in the subnet manager and its cable "
            "checked. On a cloud VM, report it and redeploy to another host.";
  return finding;
}

Finding no_peer_reachable(const PortSurvey& survey, const Testimony& testimony) {
  Finding finding = cut_off(survey, testimony, Code::NoPeerReachable);
  const char* others =
      testimony.victims.empty() ? "nothing shows that they reach anyone else" : "other nodes are cut off too";
  finding.summary = fmt::format("{} reaches none of {} answering peers, and {}.", near_end(survey),
                                testimony.failed.size(), others);
  finding.advice =
      survey.roce()
          ? "Do not drain this node. Check the switches that these nodes share, and that nothing filters UDP "
            "port "
            "4791 or the traffic class in use."
          : "Do not drain this node. Check the switches that these nodes share, and the subnet manager. On a "
            "cloud, check that the VMs are on one InfiniBand fabric, then open a ticket.";
  return finding;
}

Finding no_address_resolves(const PortSurvey& survey, const Testimony& testimony) {
  Finding finding = cut_off(survey, testimony, Code::AddressUnresolved);
  finding.culprit = survey.view.self;
  finding.summary = "No ARP or neighbour answer passes between " + near_end(survey) + " and any peer.";
  finding.advice = kArpAdvice;
  return finding;
}

Finding partition_apart(const PortSurvey& survey, const Testimony& testimony, bool alone) {
  Finding finding = cut_off(survey, testimony, Code::PartitionMismatch);
  if (alone) blame_this_node(survey, finding);
  finding.summary = fmt::format("{} shares no partition with its peers{}.", near_end(survey),
                                alone ? ", which share one with each other" : "");
  finding.advice = kPartitionAdvice;
  return finding;
}

Finding peer_isolated(const PortSurvey& survey, const Contact& contact, PortFault fault) {
  Finding finding = finding_on(survey, contact, Code::PeerIsolated, Severity::Warning);
  if (contact.failed()) finding.evidence.push_back(quote_failure(survey, contact));
  if (contact.count_others(PathState::Failed) > 0) {
    finding.evidence.push_back(
        fmt::format("{} reports that its other paths on this rail fail too", contact.peer.name));
  }
  const char* state = contact.remote.active ? "reaches no one" : "is down";
  if (fault == PortFault::Shared) {
    finding.summary = fmt::format("{} {}, and it is not the only one.", far_end(contact), state);
    finding.advice =
        "Nothing is wrong with this node. Look at the switch that " + contact.peer.name + " is on.";
    return finding;
  }
  finding.scope = Scope::Peer;
  finding.culprit = contact.peer.name;
  finding.summary = fmt::format("{} {}.", far_end(contact), state);
  finding.advice = "Nothing is wrong with this node. Run `rdmawatch status` on " + contact.peer.name + ".";
  return finding;
}

Finding path_broken(const PortSurvey& survey, const Contact& contact, Direction direction, bool third_node) {
  Finding finding = finding_on(survey, contact, Code::PathBroken, Severity::Critical);
  finding.direction = direction;
  finding.evidence.push_back(quote_failure(survey, contact));
  const std::string near = near_end(survey);
  const std::string far = far_end(contact);
  if (direction == Direction::Inbound) {
    finding.summary = fmt::format("Packets from {} to {} are lost; the other way works.", far, near);
    finding.evidence.emplace_back("our beats arrive there, and their acknowledgements do not arrive here");
  } else if (direction == Direction::Outbound) {
    finding.summary = fmt::format("Packets from {} to {} are lost.", near, far);
    finding.evidence.emplace_back(contact.back != nullptr
                                      ? "the peer's beats arrive here, and ours do not arrive there"
                                      : "our beats do not arrive there");
  } else {
    finding.summary = fmt::format("No packet passes between {} and {}, either way.", near, far);
    finding.evidence.emplace_back("neither end's beats arrive at the other");
  }
  if (!third_node) {
    finding.evidence.emplace_back("no third node answers, so either end may be at fault");
    finding.advice =
        "Check both ports and the switches between them. With a third node in the peer list, rdmawatch can "
        "say which end it is.";
    return finding;
  }
  if (contact.reached_others(contact.path.seen) && survey.reaches_peer()) {
    finding.evidence.emplace_back("both ports reach other nodes");
  }
  finding.advice = survey.roce()
                       ? "Keep jobs from spanning this pair. Check the routes and ACLs between the two "
                         "addresses, and both hosts' firewalls."
                       : fmt::format(
                             "Keep jobs from spanning this pair. Have the switches on the route checked: "
                             "`ibtracert {} {}`.",
                             direction == Direction::Inbound ? contact.remote.lid : survey.local().lid,
                             direction == Direction::Inbound ? survey.local().lid : contact.remote.lid);
  return finding;
}

Finding path_partial(const PortSurvey& survey, const Contact& contact) {
  Finding finding = finding_on(survey, contact, Code::PathPartial, Severity::Warning);
  finding.summary = fmt::format("Some connections between {} and {} fail while others work.",
                                near_end(survey), far_end(contact));
  if (const auto& defect = contact.path.defect) {
    finding.evidence.push_back(
        fmt::format("flow label {:#07x} fails on every fresh queue pair, and {:#07x} works",
                    defect->flow_label, contact.path.flow_label));
  } else {
    finding.evidence.push_back(quote_failure(survey, contact));
    finding.evidence.emplace_back("the peer's own queue pair between the same ports works");
  }
  finding.advice =
      "One of the ECMP routes drops packets. Look for a bad link or member of a bundle between the two leaf "
      "switches, and take it out of service.";
  return finding;
}

Finding fabric_split(const PortSurvey& survey, const Contact& contact, const RailMap& map) {
  Finding finding = finding_on(survey, contact, Code::FabricSplit, Severity::Critical);
  finding.peer.clear();
  const std::vector<std::string> near = map.near_group();
  const std::vector<std::string> far = map.far_group();
  finding.summary = fmt::format("The fabric of {} is split: {} do not reach {}.", near_end(survey),
                                list_in_words(near, 3), list_in_words(far, 3));
  finding.evidence.push_back("these reach each other: " + list_in_words(near, 16));
  finding.evidence.push_back("and so do these: " + list_in_words(far, 16));
  finding.evidence.push_back(quote_failure(survey, contact));
  finding.advice =
      "Do not drain nodes. Check the links between the two groups' switches. If the groups are on separate "
      "fabrics by design, give each a peer list of its own.";
  return finding;
}

Finding partition_mismatch(const PortSurvey& survey, const Contact& contact) {
  Finding finding = finding_on(survey, contact, Code::PartitionMismatch, Severity::Critical);
  finding.summary =
      fmt::format("{} and {} share no partition with a full member.", near_end(survey), far_end(contact));
  finding.evidence.push_back(quote_failure(survey, contact));
  finding.advice = kPartitionAdvice;
  return finding;
}

Finding address_unresolved(const PortSurvey& survey, const Contact& contact) {
  Finding finding = finding_on(survey, contact, Code::AddressUnresolved, Severity::Critical);
  finding.summary =
      fmt::format("No ARP or neighbour answer passes between {} and {}.", near_end(survey), far_end(contact));
  finding.evidence.push_back(quote_failure(survey, contact));
  finding.advice = kArpAdvice;
  return finding;
}

}  // namespace rdmawatch
