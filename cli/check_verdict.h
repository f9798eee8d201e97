#pragma once

#include <string>

#include "cli/daemon_status.h"
#include "exporters/verdict.h"
#include "model/policy.h"
#include "model/report.h"

namespace rdmawatch {

struct CheckVerdict {
  CheckLevel level = CheckLevel::Unknown;
  std::string summary;
};

// The daemon knows the past and the peers. The caller's own reading is newer, and sees the caller's
// libraries, devices and limits. This leaves the findings and roles of both in `own`, with the paths.
void merge_daemon_view(Report& own, const DaemonStatus& daemon, const Policy& policy);

// What the node's verdict means for a scheduler: only its own fault drains it, and a doubt does not.
// `daemon` is null when none was heard. `peers_set` is of the caller's settings, which may not be the
// daemon's.
CheckVerdict check_verdict(const Report& report, const DaemonStatus* daemon, bool require_connectivity,
                           bool peers_set);

}  // namespace rdmawatch
