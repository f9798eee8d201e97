#include "cli/local_reading.h"

#include <utility>

#include "collectors/poller.h"
#include "config/nccl_conf.h"
#include "diagnosis/diagnoser.h"
#include "model/machine_match.h"
#include "model/verbs_permit.h"
#include "state/state_files.h"

namespace rdmawatch {

Result<LocalReading> read_locally(const CommonFlags& flags, VerbsUse verbs) {
  constexpr Duration kDevicePatience = 2s;
  auto settings = load_settings(flags.config_file);
  if (!settings) return settings.error();
  const auto release = read_release(settings->state_dir);
  const bool released = release && *release > steady_now();
  if (released && verbs == VerbsUse::Needed) {
    return Error{"the devices are released for a driver reload; `rdmawatch resume` ends that"};
  }
  VerbsPermit::allow(!released && (settings->open_verbs || verbs == VerbsUse::Needed));
  auto snapshot = collect_once({.sysfs = flags.sysfs,
                                .procfs = flags.procfs,
                                .devices = settings->policy.devices,
                                .signals = settings->policy.signals},
                               kDevicePatience);
  if (!snapshot) return snapshot.error();

  LocalReading reading{.settings = std::move(*settings), .snapshot = std::move(*snapshot)};
  const std::string& machine = reading.snapshot.host.machine_id;
  if (auto history = read_history(reading.settings.state_dir); !history) {
    reading.notices.push_back(history.error().message);
  } else if (is_history_of(*history, machine, reading.settings.node_name)) {
    reading.history = std::move(*history);
  }
  if (auto retirements = read_retirements(reading.settings.state_dir); !retirements) {
    reading.retirements_read = retirements.error();
    reading.notices.push_back(retirements.error().message);
  } else if (same_machine(retirements->machine_id, machine)) {
    reading.retirements = std::move(*retirements);
  }
  if (release) {
    reading.released_until = *release;
  } else if (reading.retirements_read) {
    reading.notices.push_back(release.error().message);
  }
  if (const auto orders = read_maintenance(reading.settings.state_dir); !orders) {
    reading.maintenance_read = orders.error();
    if (reading.retirements_read) reading.notices.push_back(orders.error().message);
  } else if (same_machine(orders->machine_id, machine)) {
    reading.maintenance = orders->open_at(reading.snapshot.taken, reading.snapshot.taken.steady);
  }
  return reading;
}

Report judge_locally(LocalReading reading) {
  reading.settings.policy.jobs = jobs_of(reading.settings.mesh);
  Diagnosis diagnosis = diagnose_once(reading.settings.node_name, reading.snapshot, reading.settings.policy,
                                      std::move(reading.history), std::move(reading.retirements),
                                      reading.released_until, std::move(reading.maintenance));
  Report report{.node = reading.settings.node_name, .now = reading.snapshot.taken};
  if (reading.released_until > report.now.steady) {
    report.released_until = report.now.wall + (*reading.released_until - report.now.steady);
  }
  report.snapshot = std::move(reading.snapshot);
  report.assessments = std::move(diagnosis.assessments);
  report.missing_ports = std::move(diagnosis.missing_ports);
  report.maintenance = std::move(diagnosis.maintenance);
  report.findings = std::move(diagnosis.findings);
  report.notices = std::move(reading.notices);
  return report;
}

}  // namespace rdmawatch
