#pragma once

#include <string>
#include <vector>

#include "model/policy.h"
#include "model/report.h"

namespace rdmawatch {

// What a daemon that has run for `uptime` must yet learn before it may call the node well, as a sentence;
// empty if nothing. `interrupted` held when the previous daemon stopped, and have not been found again.
std::string awaited_at_start(const Report& report, const std::vector<Finding>& interrupted,
                             const Policy& policy, Duration uptime);

}  // namespace rdmawatch
