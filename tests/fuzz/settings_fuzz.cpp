#include <string>
#include <vector>

#include "config/nccl_conf.h"
#include "config/settings.h"
#include "config/value_types.h"
#include "daemon/http/web_config.h"
#include "mesh/control/keys.h"
#include "targets.h"

namespace rdmawatch::fuzz {
namespace {

void read_as_nccl_conf(std::string_view input) {
  JobConfig config;
  for (const std::string& notice : apply_nccl_conf(input, "nccl.conf", config)) require_printable(notice);
  require(config.gid_filter.range_bits >= 0 && config.gid_filter.range_bits <= 128, "a range fits a GID");
  for (const JobValue& each : config.traffic_classes)
    require(each.value >= 0 && each.value <= 255, "a traffic class is a byte");
}

void read_as_web_config(std::string_view input) {
  // It would open whatever such a key names, also one that is spelt with escapes.
  if (input.find("_file") != std::string_view::npos || input.find('\\') != std::string_view::npos) return;
  std::vector<FileStamp> stamps;
  const auto config = load_web_config(tree_holding(input) + "/input", stamps);
  if (!config) return require_printable(config.error().message);
  for (const auto& [name, value] : config->headers) require_printable(name + value);
}

}  // namespace

void settings(std::string_view input) {
  SettingsOrigin origin{.file = "rdmawatch.yaml"};
  const auto read = parse_settings(input, origin);
  require_printable(read ? read->node_name : read.error().message);
  read_as_web_config(input);
  read_as_nccl_conf(input);
  if (const auto keys = parse_keys(input)) require(!keys->empty(), "a key file holds a key");
  // A double drops the nanoseconds of a much longer one.
  if (const auto time = parse_duration(input); time && *time < 24h)
    require(parse_duration(spell_duration(*time)) == time, "a duration survives printing");
}

}  // namespace rdmawatch::fuzz
