#pragma once

#include <map>
#include <string>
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

struct Settings {
  std::string node_name;  // the loader fills in the host name
  Duration poll_interval = 1s;
  std::string state_dir = "/var/lib/rdmawatch";
  Policy policy;
  bool node_exporter_names = false;
  MeshSettings mesh;
  AlertmanagerSettings alertmanager;
};

// An empty path means the default file, which need not exist.
Result<Settings> load_settings(const std::string& path);

}  // namespace rdmawatch
