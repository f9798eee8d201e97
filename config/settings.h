#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/mesh_settings.h"
#include "model/policy.h"
#include "model/result.h"

namespace rdmawatch {

inline constexpr const char* kDefaultSettingsFile = "/etc/rdmawatch/rdmawatch.yaml";

struct AlertmanagerSettings {
  std::vector<std::string> urls;
  std::map<std::string, std::string> labels;
  std::string username;
  std::string password_file;
  std::string bearer_token_file;
  std::string ca_file;
  std::string cert_file;
  std::string key_file;

  bool operator==(const AlertmanagerSettings&) const = default;
};

struct KubernetesSettings {
  std::string api_url;  // empty: what a pod's environment says
  std::string service_account_dir = "/var/run/secrets/kubernetes.io/serviceaccount";
  bool node_condition = false;
  Duration condition_hold = 30s;
  Duration condition_clear = 1min;

  bool operator==(const KubernetesSettings&) const = default;
};

struct StatusPageSettings {
  bool fleet = false;
  Duration fleet_interval = 30s;
  std::string node_url;  // empty: this daemon's scheme and port

  bool operator==(const StatusPageSettings&) const = default;
};

struct Settings {
  std::string node_name;  // the loader fills in $RDMAWATCH_NODE_NAME, or the host name
  std::string state_dir = "/var/lib/rdmawatch";
  std::string runbook_url;  // empty: the daemon's own /runbook
  Policy policy;
  bool open_verbs = true;
  bool node_exporter_names = false;
  std::size_t history_size_mib = 8;
  bool job_names_over_http = false;
  bool bandwidth_test = true;
  StatusPageSettings status_page;
  MeshSettings mesh;
  AlertmanagerSettings alertmanager;
  KubernetesSettings kubernetes;

  bool operator==(const Settings&) const = default;
};

// Where each key was set, for the errors that only show when its value is used.
struct SettingsOrigin {
  std::string file;  // empty when there was none
  std::map<std::string, int> lines;

  // "<file>:<line>: <key>: <the error>"
  [[nodiscard]] Error blame(const std::string& key, const Error& error) const;
};

// An empty path means the default file, which need not exist.
Result<Settings> load_settings(const std::string& path);
Result<Settings> load_settings(const std::string& path, SettingsOrigin& origin);
// Relative paths in `text` start from the folder of `origin.file`.
Result<Settings> parse_settings(std::string_view text, SettingsOrigin& origin);

std::string host_name();

}  // namespace rdmawatch
