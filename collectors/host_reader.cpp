#include "collectors/host_reader.h"

#include <unistd.h>

#include <cerrno>

#include "collectors/bond.h"
#include "collectors/files.h"
#include "collectors/gpudirect_reader.h"
#include "collectors/machine_id.h"
#include "collectors/memlock.h"
#include "collectors/pci.h"
#include "collectors/processes.h"
#include "collectors/values.h"

namespace rdmawatch {

void HostReader::read_procfs() {
  HostSnapshot& host = reading_.host;
  const std::string& procfs = source_.procfs;
  renew(host.boot_id, [&] { return read_line(procfs + "/sys/kernel/random/boot_id").value_or(""); });
  renew(host.kernel, [&] { return read_line(procfs + "/sys/kernel/osrelease").value_or(""); });
  if (const auto uptime = parse_uptime(read_line(procfs + "/uptime").value_or(""))) {
    host.uptime = uptime;
    reading_.read_at = std::chrono::steady_clock::now();
  }
  renew(host.memlock_limits, [&] {
    std::vector<MemlockLimit> limits = read_launcher_limits(procfs);
    if (source_.live && !node_guids_.empty()) {
      for (MemlockLimit& job : read_job_limits(kOwnProcfs, threads_using_verbs()))
        limits.push_back(std::move(job));
    }
    if (const auto own = source_.one_shot ? read_own_memlock(procfs) : std::nullopt) limits.push_back(*own);
    return limits;
  });
}

void HostReader::read_signals() {
  GpuDirect& direct = reading_.host.gpudirect;
  renew(direct, [&] { return signals_.gpudirect ? read_gpudirect(source_.sysfs) : GpuDirect(); });
  if (!direct.gpus.empty() && !source_.procfs.empty()) {
    if (!virtual_machine_) virtual_machine_ = is_virtual_machine(source_.procfs);
    direct.virtual_machine = virtual_machine_;
  }
  reading_.inspection = read_inspection(signals_.inspection_file, reading_.host);
  // Another tree than this machine's has no modules to ask, and its files need no privilege.
  const bool files_only = !source_.live && !reading_.inspection && reading_.inspection.error().code == ENOENT;
  reading_.shows_modules = signals_.modules && !files_only;
  inspection_due_ =
      source_.one_shot && !reading_.inspection && (source_.live ? ::geteuid() == 0 : files_only);
  if (inspection_due_) reading_.inspection = Reading().inspection;
}

HostReader::Reading HostReader::read(const std::vector<std::uint64_t>& node_guids,
                                     const DeviceSelection& devices, const Signals& signals) {
  devices_ = devices;
  signals_ = signals;
  HostSnapshot& host = reading_.host;
  if (host.machine_id.empty() || node_guids != node_guids_) {
    renew(host.machine_id, [&] { return read_machine_id(source_.sysfs, node_guids); });
    node_guids_ = node_guids;
  }
  renew(host.bare_adapters, [&] { return read_bare_adapters(source_.sysfs); });
  for (BareAdapter& adapter : host.bare_adapters) {
    adapter.bonded = is_bonded(source_.sysfs + "/bus/pci/devices/" + adapter.address);
  }
  renew(host.virtual_functions, [&] { return read_virtual_functions(source_.sysfs); });
  renew(host.gpu_root_ports, [&] { return read_gpu_root_ports(source_.sysfs); });
  if (!source_.procfs.empty()) read_procfs();
  read_signals();
  routing_due_ = true;
  return reading_;
}

HostReader::Reading HostReader::read_slow_part() {
  if (std::exchange(routing_due_, false)) {
    renew(reading_.routing, [&] { return read_routing(source_); });
  } else {
    inspection_due_ = false;
    reading_.inspection = inspect(source_, devices_, signals_);
  }
  return reading_;
}

}  // namespace rdmawatch
