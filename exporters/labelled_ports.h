#pragma once

#include <string_view>
#include <vector>

#include "exporters/metric_text.h"
#include "model/node_snapshot.h"

namespace rdmawatch {

inline Labels port_labels(std::string_view device, int port) {
  Labels labels;
  labels.add("device", device).add("port", port);
  return labels;
}

struct LabelledPort {
  const DeviceSnapshot& device;
  const PortSnapshot& port;
  Labels labels;
};

inline std::vector<LabelledPort> labelled_ports(const NodeSnapshot& snapshot) {
  std::vector<LabelledPort> ports;
  for (const DeviceSnapshot& device : snapshot.devices) {
    for (const PortSnapshot& port : device.ports) {
      ports.push_back({device, port, port_labels(device.name, port.number)});
    }
  }
  return ports;
}

}  // namespace rdmawatch
