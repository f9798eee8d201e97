#include <algorithm>
#include <string>
#include <vector>

#include "collectors/gpudirect_reader.h"
#include "collectors/kernel_log_reader.h"
#include "collectors/lossless_reader.h"
#include "collectors/memlock.h"
#include "collectors/processes.h"
#include "collectors/rdma_netlink.h"
#include "collectors/routing.h"
#include "model/text.h"
#include "probe/bandwidth/near_adapter.h"
#include "targets.h"

namespace rdmawatch::fuzz {
namespace {

void read_as_kernel_log(const Source& source) {
  KernelLogReader reader(source);
  reader.read({{.name = "mlx5_0", .pci_function = "/sys/devices/pci0000:50/0000:50:01.1/0000:51:00.0"}}, {});
  const auto log = reader.log(std::chrono::steady_clock::now());
  require(log.has_value(), "no record makes the log unreadable");
  for (const KernelFault& fault : log->faults) {
    for (const std::string& text : {fault.address, fault.cause, fault.line}) require_printable(text);
    require(fault.age >= 0s && fault.age < 24h, "a fault lies within this boot");
  }
}

// The input is the payload of a message, whose length libmnl has checked.
void read_as_netlink(std::string_view input) {
  std::vector<char> bytes(sizeof(nlmsghdr) + input.size());
  std::ranges::copy(input, bytes.begin() + sizeof(nlmsghdr));
  auto& message = *reinterpret_cast<nlmsghdr*>(bytes.data());
  message.nlmsg_len = bytes.size();

  std::vector<Counter> counters;
  add_hw_counters(message, counters);
  for (const Counter& counter : counters) require_printable(counter.name);
  QueuePairCounts counts;
  add_queue_pairs(message, {{1, 7}}, counts);
  for (const auto& [owner, count] : counts) require(owner.second != 0, "a counted queue pair has a thread");
  const std::string map = parse_dcb_answer(message).dscp_priorities;
  require(
      map.empty() || (map.size() == kDscpValues && map.find_first_not_of("-01234567") == std::string::npos),
      "each DSCP value has a priority or none");
  if (const auto source = source_of_rule(message)) require(source->prefix_length > 0, "a rule has a prefix");
}

// Each line is the name of one of an interface's statistics.
void read_as_statistics(std::string_view input) {
  std::vector<Counter> statistics;
  for (const std::string_view name : split(input, '\n')) {
    if (is_lossless_statistic(name)) statistics.push_back({std::string(name), CounterSource::Ethtool, 1});
  }
  Lossless lossless;
  take_lossless_statistics(statistics, lossless);
  require(std::ssize(lossless.priorities) <= kPriorities + 1, "each priority is listed once");
}

void read_as_procfs(const Source& source) {
  const Routing routing = read_routing(source);
  require_printable(routing.default_interface);
  for (const auto& [name, subnet] : routing.subnets)
    require(subnet.address.is_ipv4() && subnet.prefix_length <= 32, "a route has an IPv4 subnet");
  for (const QueuePairOwner& owner : owners_by_process(source.procfs, "mlx5_0", {{{1, 7}, 1}}, source.sysfs))
    require(owner.pid >= 0, "an owner is a process");
  require(read_launcher_limits(source.procfs).size() <= 1 && read_job_limits(source.procfs, {7}).size() <= 1,
          "a process has one limit");
  is_virtual_machine(source.procfs);
}

}  // namespace

void kernel(std::string_view input) {
  const std::string root = tree_holding(input);
  const Source source{.sysfs = root + "/sys", .procfs = root + "/proc"};
  read_as_kernel_log(source);
  read_as_procfs(source);
  read_as_netlink(input);
  read_as_statistics(input);
  cpu_set_t allowed{};
  CPU_SET(3, &allowed);
  if (const auto near = processors_in(input, allowed))
    require(CPU_EQUAL(&*near, &allowed), "only allowed processors are chosen");
}

}  // namespace rdmawatch::fuzz
