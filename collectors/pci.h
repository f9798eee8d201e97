#pragma once

#include <string>
#include <vector>

#include "model/host_snapshot.h"

// `function` is the real path of a PCI function's folder, which lies inside that of the bridge above it.
namespace rdmawatch {

std::vector<PciHop> read_pci_hops(const std::string& function);
void read_pci_errors(const std::string& function, PciDevice& device);

// Leaves out virtual functions, and adapters that were handed to a guest or to a user-space driver.
std::vector<BareAdapter> read_bare_adapters(const std::string& sysfs);

}  // namespace rdmawatch
