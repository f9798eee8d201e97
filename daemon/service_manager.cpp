#include "daemon/service_manager.h"

#include <systemd/sd-daemon.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <utility>

#include <fmt/format.h>

#include "exporters/verdict.h"
#include "model/catalogue.h"
#include "model/text.h"

namespace rdmawatch {

ServiceManager::ServiceManager(EventLoop& loop)
    : present_(std::getenv("NOTIFY_SOCKET") != nullptr), watchdog_(loop, [this] { feed_watchdog(); }) {
  std::uint64_t microseconds = 0;
  if (sd_watchdog_enabled(0, &microseconds) <= 0) return;
  // A quarter, so that a message that is lost, for lack of a descriptor, say, has others after it.
  constexpr std::uint64_t kLongestPeriod = 60'000'000;
  watchdog_period_ = std::chrono::microseconds{std::min(microseconds / 4, kLongestPeriod)};
  watchdog_.set_after(watchdog_period_);
}

void ServiceManager::notify(const std::string& state) const {
  if (present_) sd_notify(0, state.c_str());
}

void ServiceManager::feed_watchdog() {
  notify("WATCHDOG=1");
  watchdog_.set_after(watchdog_period_);
}

void ServiceManager::publish(const Report& report) {
  if (!present_) return;
  std::string status = service_status_line(report);
  if (status == status_) return;
  status_ = std::move(status);
  notify((std::exchange(ready_, true) ? "STATUS=" : "READY=1\nSTATUS=") + status_);
}

void ServiceManager::begin_reload() const {
  const auto now = std::chrono::duration_cast<std::chrono::microseconds>(steady_now().time_since_epoch());
  if (ready_) notify(fmt::format("RELOADING=1\nMONOTONIC_USEC={}", now.count()));
}

void ServiceManager::end_reload() const {
  if (ready_) notify("READY=1");
}

void ServiceManager::stopping() const { notify("STOPPING=1"); }

std::string service_status_line(const Report& report) {
  const Verdict verdict = verdict_of(report);
  std::string line = fmt::format("{}: ", verdict_word(verdict.state));
  if (verdict.state == Health::Unknown || verdict.state == Health::Starting) {
    line += verdict.detail;
  } else if (!report.findings.empty()) {
    const Finding& worst = report.findings.front();
    line += fmt::format("{}: {}", name_of(worst.code), worst.summary);
    if (report.findings.size() > 1) line += fmt::format(" ({} more)", report.findings.size() - 1);
  } else {
    int ports = 0;
    int active = 0;
    for (const DeviceSnapshot& device : report.snapshot.devices) {
      for (const PortSnapshot& port : device.ports) {
        ++ports;
        active += port.active() ? 1 : 0;
      }
    }
    line += fmt::format("{} of {} ports active", active, ports);
    const auto& paths = report.mesh.paths;
    const auto up = std::count_if(paths.begin(), paths.end(),
                                  [](const PathView& path) { return path.seen.state == PathState::Up; });
    if (report.mesh.enabled) line += fmt::format(", {} of {} paths up", up, paths.size());
  }
  if (!report.notices.empty()) line += "; " + report.notices.front();
  return printable(line, 512);
}

}  // namespace rdmawatch
