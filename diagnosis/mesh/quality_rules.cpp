#include "diagnosis/mesh/quality_rules.h"

#include <fmt/format.h>

#include <algorithm>

#include "diagnosis/mesh/mesh_findings.h"
#include "diagnosis/mesh/quoting.h"

namespace rdmawatch {
namespace {

Finding mtu_blackhole(const PortSurvey& survey, const Contact& contact) {
  Finding finding = finding_on(survey, contact, Code::MtuBlackhole, Severity::Critical);
  const std::uint32_t size = std::min(contact.path.mtu, contact.path.peer_mtu);
  finding.summary = fmt::format("Small packets pass between {} and {}, and those of {} bytes do not.",
                                near_end(survey), far_end(contact), size);
  finding.evidence.push_back(
      fmt::format("on each fresh queue pair a small beat is acknowledged, and one of {} bytes is not", size));
  finding.advice =
      "A switch or router on the way has a smaller MTU than the two ends. Raise it there, or lower it on "
      "every node.";
  return finding;
}

Finding mtu_mismatch(const PortSurvey& survey, const Contact& contact) {
  Finding finding = finding_on(survey, contact, Code::MtuMismatch, Severity::Warning);
  const PathView& path = contact.path;
  finding.summary = fmt::format("{} has an RDMA MTU of {}, and {} has {}.", near_end(survey), path.mtu,
                                far_end(contact), path.peer_mtu);
  finding.advice = fmt::format(
      "Raise the MTU of {}{}. A program that assumes its own MTU at both ends stalls on its first large "
      "message.",
      path.mtu < path.peer_mtu ? near_end(survey) : far_end(contact),
      survey.roce() ? " with `ip link set`; an RDMA MTU of 4096 needs 4200 on the interface"
                    : " in the subnet manager");
  return finding;
}

Finding path_lossy(const PortSurvey& survey, const Contact& contact) {
  Finding finding = finding_on(survey, contact, Code::PathLossy, Severity::Warning);
  const PathQuality& quality = contact.path.quality;
  finding.summary =
      fmt::format("Packets between {} and {} are lost and sent again.", near_end(survey), far_end(contact));
  finding.evidence.push_back(fmt::format("{} of the last {} beats took an ACK timeout or longer",
                                         quality.late_beats, quality.spell_beats));
  finding.advice = fmt::format(
      "Look for errors and discards on both ports and on the switch ports between them{}. If all of one "
      "node's paths show this, start with its cable.",
      survey.roce() ? ", and check PFC and ECN for this traffic class" : "");
  return finding;
}

bool is_slow(const PathQuality& quality, const Policy& policy) {
  if (!quality.floor || !quality.baseline) return false;
  const double seconds = to_seconds(*quality.floor);
  // The common case costs no look-up.
  if (quality.floor <= quality.baseline) return false;
  return seconds > policy.threshold(Code::PathSlow, "rtt_seconds") &&
         seconds > policy.threshold(Code::PathSlow, "factor") * to_seconds(*quality.baseline);
}

Finding path_slow(const PortSurvey& survey, const Contact& contact) {
  Finding finding = finding_on(survey, contact, Code::PathSlow, Severity::Warning);
  const PathQuality& quality = contact.path.quality;
  finding.summary = fmt::format("The round trip between {} and {} stays far above its usual one.",
                                near_end(survey), far_end(contact));
  finding.evidence.push_back(fmt::format("the quickest of the last beats took {}; the usual is {}",
                                         format_duration(*quality.floor),
                                         format_duration(*quality.baseline)));
  finding.advice =
      "Look for lasting congestion or a pause storm on the route. If all of one node's paths show this, "
      "start with its switch port.";
  return finding;
}

}  // namespace

void judge_working_path(const PortSurvey& survey, const Contact& contact, std::vector<Finding>& findings) {
  const PathView& path = contact.path;
  if (path.defect) {
    findings.push_back(path.defect->full_size_only ? mtu_blackhole(survey, contact)
                                                   : path_partial(survey, contact));
  }
  if (path.mtu != 0 && path.peer_mtu != 0 && path.mtu != path.peer_mtu)
    findings.push_back(mtu_mismatch(survey, contact));
  if (path.quality.loss_bursts > 0 &&
      path.quality.loss_bursts >= survey.policy.threshold(Code::PathLossy, "bursts")) {
    findings.push_back(path_lossy(survey, contact));
  }
  if (is_slow(path.quality, survey.policy)) findings.push_back(path_slow(survey, contact));
}

}  // namespace rdmawatch
