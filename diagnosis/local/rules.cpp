#include "diagnosis/local/rules.h"

namespace rdmawatch {
namespace {

// What a port counts while it is down, or not judged, must not raise a finding once it is back.
void forget_traffic(PortMemory& memory) {
  memory.blackhole.log.forget_timeouts();
  memory.blackhole.began.reset();
  memory.transport = {};
  memory.congestion = {};
}

std::uint64_t log_timeouts(const NodeCase& node, PortCase& port) {
  TimeoutLog& log = port.memory.blackhole.log;
  log.start(port.beats);
  if (!port.step) return 0;
  const std::uint64_t job_timeouts = log.record(*port.step, port.beats);
  if (!log.empty()) {
    log.forget_before(port.step->to - node.time_limit(Code::TrafficBlackhole, "window_seconds"));
  }
  return job_timeouts;
}

}  // namespace

void judge_port(NodeCase& node, PortCase& port) {
  const std::uint64_t job_timeouts = log_timeouts(node, port);
  if (!port.judged()) {
    port.memory.outage.link_was_up = false;
    return forget_traffic(port.memory);
  }
  judge_outage(node, port);
  judge_subnet_manager(node, port);
  judge_link_errors(node, port);
  judge_saturation(node, port);
  if (port.inactive()) return forget_traffic(port.memory);

  judge_blackhole(node, port);
  judge_transport(node, port, job_timeouts);
  judge_congestion(node, port);
  judge_rate(node, port);
  judge_partitions(node, port);
  judge_gids(node, port);
}

}  // namespace rdmawatch
