#pragma once

#include "mesh/questions/topics.h"
#include "model/report.h"
#include "net/workers.h"

namespace rdmawatch {

// A daemon's part in `selftest`: describes the node from `report`, and reads its ports afresh on a worker.
void answer_selftest(const Json& question, const Reply& reply, const Report& report, Duration poll_interval,
                     Workers& workers);

}  // namespace rdmawatch
