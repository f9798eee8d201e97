#include "config/setting_keys.h"

#include <algorithm>
#include <numeric>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "model/catalogue.h"
#include "model/text.h"

namespace rdmawatch {
namespace {

template <typename T, typename Store>
SettingKey key_stored_by(std::string name, ValueType<T> type, Store store) {
  return {std::move(name), std::move(type.description),
          [parse = std::move(type.parse), store](const YAML::Node& value) -> std::optional<BadValue> {
            auto parsed = parse(value);
            if (const auto* bad = std::get_if<BadValue>(&parsed)) return *bad;
            store(std::get<T>(std::move(parsed)));
            return std::nullopt;
          }};
}

// The type's range must fit the field.
template <typename T, typename Field>
SettingKey key_for(std::string name, Field& field, ValueType<T> type) {
  return key_stored_by(std::move(name), std::move(type),
                       [&field](T value) { field = static_cast<Field>(std::move(value)); });
}

SettingKey job_key(const char* name, std::optional<JobValue>& field, ValueType<std::uint64_t> type) {
  return key_stored_by(name, std::move(type), [name, &field](std::uint64_t value) {
    field = JobValue{static_cast<int>(value), name};
  });
}

SettingKey job_key(const char* name, std::vector<JobValue>& field,
                   ValueType<std::vector<std::uint64_t>> type) {
  return key_stored_by(name, std::move(type), [name, &field](const std::vector<std::uint64_t>& values) {
    for (const std::uint64_t value : values) field.push_back({static_cast<int>(value), name});
  });
}

ValueType<double> threshold_type(std::string_view name) {
  if (name.ends_with("seconds")) return value_type::seconds(7 * 24h);
  return value_type::number(0, name.ends_with("ratio") ? 1 : 1e15);
}

void add_finding_keys(const CatalogueEntry& entry, Policy& policy, std::vector<SettingKey>& keys) {
  const auto name = [&entry](std::string_view leaf) {
    return fmt::format("findings.{}.{}", entry.name, leaf);
  };
  const auto own = [&policy, code = entry.code]() -> FindingPolicy& { return policy.findings[code]; };
  keys.push_back(
      key_stored_by(name("enabled"), value_type::boolean(), [own](bool on) { own().enabled = on; }));
  keys.push_back(key_stored_by(name("hold"), value_type::duration(0s, 24h),
                               [own](Duration time) { own().hold = time; }));
  keys.push_back(key_stored_by(name("clear"), value_type::duration(0s, 24h),
                               [own](Duration time) { own().clear = time; }));
  for (const Threshold& threshold : entry.thresholds) {
    keys.push_back(key_stored_by(
        name(threshold.name), threshold_type(threshold.name),
        [own, leaf = threshold.name](double value) { own().thresholds[std::string{leaf}] = value; }));
  }
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t index = 1; index < row.size(); ++index) {
      const std::size_t replace = diagonal + (letter == to[index - 1] ? 0 : 1);
      diagonal = row[index];
      row[index] = std::min({replace, row[index] + 1, row[index - 1] + 1});
    }
  }
  return row.back();
}

// "a.b.c" gives "a.b" and "c".
std::pair<std::string_view, std::string_view> section_and_leaf(std::string_view name) {
  const std::size_t dot = name.rfind('.');
  if (dot == std::string_view::npos) return {{}, name};
  return {name.substr(0, dot), name.substr(dot + 1)};
}

}  // namespace

std::vector<SettingKey> setting_keys(Settings& settings) {
  namespace type = value_type;
  DeviceSelection& devices = settings.policy.devices;
  MeshSettings& mesh = settings.mesh;
  JobConfig& jobs = mesh.heartbeat.jobs;
  AlertmanagerSettings& alertmanager = settings.alertmanager;
  KubernetesSettings& kubernetes = settings.kubernetes;
  std::vector<SettingKey> keys{
      key_for("node_name", settings.node_name, type::node_name()),
      key_for("poll_interval", settings.policy.poll_interval, type::duration(10ms, 1min)),
      key_for("state_dir", settings.state_dir, type::path()),
      key_for("runbook_url", settings.runbook_url, type::page_url()),
      key_for("devices.include", devices.include, type::globs()),
      key_for("devices.exclude", devices.exclude, type::globs()),
      key_for("devices.auxiliary", devices.auxiliary, type::globs()),
      key_for("devices.fabric", devices.fabric, type::globs()),
      key_for("devices.open_verbs", settings.open_verbs, type::boolean()),
      key_for("signals.kernel_log", settings.policy.signals.kernel_log, type::boolean()),
      key_for("signals.lossless_ethernet", settings.policy.signals.lossless_ethernet, type::boolean()),
      key_for("signals.gpudirect", settings.policy.signals.gpudirect, type::boolean()),
      key_for("signals.bit_errors", settings.policy.signals.bit_errors, type::boolean()),
      key_for("signals.modules", settings.policy.signals.modules, type::boolean()),
      key_for("signals.temperature", settings.policy.signals.temperature, type::boolean()),
      key_for("signals.inspection_file", settings.policy.signals.inspection_file, type::path()),
      key_for("expect.active_ports", settings.policy.expect.active_ports, type::whole_number(0, 1024)),
      key_for("expect.rate_gbps", settings.policy.expect.rate_gbps, type::number(1, 100'000)),
      key_for("metrics.node_exporter_names", settings.node_exporter_names, type::boolean()),
      key_for("history.size_mib", settings.history_size_mib, type::whole_number(1, 64)),
      key_for("jobs.names_over_http", settings.job_names_over_http, type::boolean()),
      key_for("status_page.fleet", settings.status_page.fleet, type::boolean()),
      key_for("status_page.fleet_interval", settings.status_page.fleet_interval, type::duration(5s, 1h)),
      key_for("status_page.node_url", settings.status_page.node_url, type::node_url()),
      key_for("mesh.peers", mesh.peers, type::host_lists()),
      key_for("mesh.peers_file", mesh.peers_file, type::path()),
      key_for("mesh.peers_dns", mesh.peers_dns, type::dns_name()),
      key_for("mesh.peers_service", mesh.peers_service, type::dns_name()),
      key_for("mesh.listen_address", mesh.listen_address, type::ip_address()),
      key_for("mesh.port", mesh.port, type::whole_number(1, 65535)),
      key_for("mesh.key_file", mesh.key_file, type::path()),
      key_for("mesh.insecure", mesh.insecure, type::boolean()),
      key_for("mesh.interval", mesh.heartbeat.interval, type::duration(50ms, 1min)),
      key_for("mesh.sweep_interval", mesh.heartbeat.sweep_interval, type::duration_or_zero(100ms, 24h)),
      key_for("mesh.neighbours", mesh.heartbeat.neighbours, type::whole_number(1, 64)),
      key_for("mesh.cross_rail", mesh.heartbeat.cross_rail, type::boolean()),
      key_for("mesh.bandwidth_test", settings.bandwidth_test, type::boolean()),
      key_for("mesh.topology", mesh.topology, type::switch_labels()),
      key_for("mesh.topology_file", mesh.topology_file, type::path()),
      key_for("mesh.lldp", mesh.lldp, type::boolean()),
      key_for("mesh.switch_labels", mesh.switch_labels, type::words()),
      key_for("mesh.nccl_conf", mesh.nccl_conf, type::path()),
      job_key("mesh.traffic_class", jobs.traffic_classes, type::whole_numbers(255, kMostTrafficClasses)),
      job_key("mesh.service_level", jobs.service_level, type::whole_number(0, 15)),
      job_key("mesh.gid_index", jobs.gid_index, type::whole_number(0, 255)),
      job_key("mesh.pkey", jobs.pkey, type::whole_number(1, 0xffff)),
      key_for("alertmanager.urls", alertmanager.urls, type::urls()),
      key_for("alertmanager.labels", alertmanager.labels, type::labels()),
      key_for("alertmanager.username", alertmanager.username, type::text()),
      key_for("alertmanager.password_file", alertmanager.password_file, type::path()),
      key_for("alertmanager.bearer_token_file", alertmanager.bearer_token_file, type::path()),
      key_for("alertmanager.ca_file", alertmanager.ca_file, type::path()),
      key_for("alertmanager.cert_file", alertmanager.cert_file, type::path()),
      key_for("alertmanager.key_file", alertmanager.key_file, type::path()),
      key_for("kubernetes.api_url", kubernetes.api_url, type::page_url()),
      key_for("kubernetes.service_account_dir", kubernetes.service_account_dir, type::path()),
      key_for("kubernetes.node_condition", kubernetes.node_condition, type::boolean()),
      key_for("kubernetes.condition_hold", kubernetes.condition_hold, type::duration(0s, 24h)),
      key_for("kubernetes.condition_clear", kubernetes.condition_clear, type::duration(0s, 24h)),
  };
  for (const CatalogueEntry& entry : catalogue()) add_finding_keys(entry, settings.policy, keys);
  return keys;
}

std::string nearest_key(const std::string& unknown, const std::vector<SettingKey>& keys) {
  constexpr std::size_t kMaxCompared = 100;
  const std::string written = ascii_lowercase(unknown.substr(0, kMaxCompared));
  const auto [section, leaf] = section_and_leaf(written);

  std::string_view nearest;
  std::size_t lowest_cost = std::string::npos;
  for (const SettingKey& key : keys) {
    for (std::string_view name = key.name; !name.empty(); name = section_and_leaf(name).first) {
      const auto [known_section, known_leaf] = section_and_leaf(name);
      // A shortened word is near. A key of another section wins only when it is spelled far better.
      const bool shortened = leaf.size() >= 3 && known_leaf.find(leaf) != std::string_view::npos;
      const std::size_t distance = edit_distance(leaf, known_leaf);
      const std::size_t spelling =
          shortened ? std::min<std::size_t>(distance, known_leaf.starts_with(leaf) ? 1 : 2) : distance;
      const std::size_t cost = known_section == section ? 2 * spelling : 5 * spelling + 3;
      if (cost < lowest_cost) {
        lowest_cost = cost;
        nearest = name;
      }
    }
  }
  return std::string{nearest};
}

}  // namespace rdmawatch
