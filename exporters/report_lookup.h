#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/report.h"

// Joins between the parts of a report, and spellings that the exporters share.
namespace rdmawatch {

const PortAssessment* assessment_of(const Report& report, const DeviceSnapshot& device,
                                    const PortSnapshot& port);
std::optional<GidEntry> address_of(const PortSnapshot& port);

struct NearestAdapters {
  const PciPlace& gpu;
  PciDistance distance = PciDistance::System;
  std::vector<std::string> devices;  // those with a fabric port; all that are equally near
};
std::vector<NearestAdapters> nearest_adapters(const Report& report);

bool is_same_finding(const Finding& left, const Finding& right);

// This node as `culprit` spells it.
const std::string& member_name(const Report& report);

// "0c42:a103:0001:65fc", as sysfs writes it; empty when unknown.
std::string format_guid(std::optional<std::uint64_t> guid);

}  // namespace rdmawatch
