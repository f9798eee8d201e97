#pragma once

#include <string>

#include "daemon/fleet/fleet_report.h"
#include "exporters/terminal.h"

namespace rdmawatch {

std::string fleet_text(const FleetReport& report, const Terminal& terminal);

}  // namespace rdmawatch
