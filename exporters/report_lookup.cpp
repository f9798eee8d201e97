#include "exporters/report_lookup.h"

#include <algorithm>

#include <fmt/format.h>

#include "model/catalogue.h"

namespace rdmawatch {

const PortAssessment* assessment_of(const Report& report, const DeviceSnapshot& device,
                                    const PortSnapshot& port) {
  for (const PortAssessment& assessment : report.assessments) {
    if (assessment.port == port.number && assessment.device == device.name) return &assessment;
  }
  return nullptr;
}

std::optional<GidEntry> address_of(const PortSnapshot& port) {
  return port.gids ? best_gid(port.link_layer, *port.gids) : std::nullopt;
}

std::vector<NearestAdapters> nearest_adapters(const Report& report) {
  const GpuDirect& direct = report.snapshot.host.gpudirect;
  std::vector<NearestAdapters> all;
  for (const PciPlace& gpu : direct.gpus) {
    NearestAdapters& nearest = all.emplace_back(NearestAdapters{gpu});
    for (const DeviceSnapshot& device : report.snapshot.devices) {
      const bool for_jobs = std::ranges::any_of(report.assessments, [&device](const PortAssessment& port) {
        return port.role == PortRole::Fabric && port.device == device.name;
      });
      if (!for_jobs || !device.pci) continue;
      const auto place = std::ranges::find(direct.adapters, device.pci->address, &PciPlace::address);
      if (place == direct.adapters.end()) continue;
      const PciDistance distance = pci_distance(gpu, *place);
      if (distance > nearest.distance) continue;
      if (distance < nearest.distance) nearest.devices.clear();
      nearest.distance = distance;
      nearest.devices.push_back(device.name);
    }
  }
  return all;
}

bool is_same_finding(const Finding& left, const Finding& right) {
  return left.code == right.code && left.device == right.device && left.port == right.port &&
         left.peer == right.peer;
}

const std::string& member_name(const Report& report) {
  return report.mesh.self.empty() ? report.node : report.mesh.self;
}

std::string format_guid(std::optional<std::uint64_t> guid) {
  if (!guid) return {};
  return fmt::format("{:04x}:{:04x}:{:04x}:{:04x}", *guid >> 48U, (*guid >> 32U) & 0xffffU,
                     (*guid >> 16U) & 0xffffU, *guid & 0xffffU);
}

}  // namespace rdmawatch
