#include "diagnosis/mesh/quoting.h"

#include <fmt/format.h>

#include "model/text.h"

namespace rdmawatch {

Finding finding_on(const PortSurvey& survey, Code code, Severity severity) {
  return {.code = code, .severity = severity, .device = survey.local().device, .port = survey.local().port};
}

Finding finding_on(const PortSurvey& survey, const Contact& contact, Code code, Severity severity) {
  Finding finding = finding_on(survey, code, severity);
  finding.peer = contact.peer.name;
  finding.evidence = {quote_port(survey.view.self, survey.local()),
                      quote_port(contact.peer.name, contact.remote)};
  return finding;
}

std::string near_end(const PortSurvey& survey) {
  return survey.view.self + " " + port_name(survey.local().device, survey.local().port);
}

std::string far_end(const Contact& contact) {
  return contact.peer.name + " " + port_name(contact.remote.device, contact.remote.port);
}

std::string quote_port(const std::string& node, const PortFacts& port) {
  std::string text = fmt::format("{} {}: {}", node, port_name(port.device, port.port),
                                 port.active ? "active" : "not active");
  if (port.link_layer == LinkLayer::InfiniBand) {
    text += fmt::format(", LID {}, SM LID {}, subnet prefix {:#018x}", port.lid, port.sm_lid,
                        port.gid.subnet_prefix());
    if (!port.pkeys.empty()) text += ", P_Keys " + format_pkeys(port.pkeys);
  } else if (!port.gid.empty()) {
    text += fmt::format(", GID {} at index {}", port.gid.text(), port.gid_index);
    if (!port.netdev.empty()) text += " on " + port.netdev;
  }
  if (port.mtu != 0) text += fmt::format(", MTU {}", port.mtu);
  if (port.netdev_mtu != 0) text += fmt::format(", interface MTU {}", port.netdev_mtu);
  if (port.bits_per_second != 0) text += ", " + format_rate(port.bits_per_second);
  if (!port.firmware.empty()) text += ", firmware " + port.firmware;
  return text;
}

std::string quote_failure(const PortSurvey& survey, const Contact& contact) {
  const std::string answers = contact.peer.name + " answers over TCP";
  if (contact.path.cause == FailureCause::PeerAddressUnresolved) {
    return fmt::format("{}, but its address {} gets no neighbour answer", answers, contact.remote.gid.text());
  }
  if (contact.path.cause == FailureCause::OwnAddressUnresolved) {
    return fmt::format("{}, but gets no neighbour answer for our address {}", answers,
                       survey.local().gid.text());
  }
  return fmt::format("{}, but beats on {} fresh queue pairs{} got no acknowledgement{}", answers,
                     contact.path.labels_failed, survey.roce() ? ", each with a flow label of its own," : "",
                     contact.path.worked ? "" : "; none has since the daemon started");
}

}  // namespace rdmawatch
