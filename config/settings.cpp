#include "config/settings.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>

#include <fmt/format.h>

#include "config/setting_keys.h"
#include "config/yaml_tree.h"
#include "model/text.h"
#include "model/text_file.h"

namespace rdmawatch {
namespace {

std::string describe_value(const YamlValue& value) {
  switch (value.kind) {
    case YamlValue::Kind::Text: return fmt::format("\"{}\"", printable(value.text, 80));
    case YamlValue::Kind::List: return fmt::format("a list of {}", value.items.size());
    case YamlValue::Kind::Map: return "a map";
    default: return "an empty value";
  }
}

// Walks the document, and stores each value through the key of its name.
class SettingsReader {
 public:
  SettingsReader(Settings& settings, SettingsOrigin& origin)
      : keys_(setting_keys(settings)), origin_(origin) {}

  Status read_section(const YamlValue& section, const std::string& name) {
    if (section.kind == YamlValue::Kind::Null) return {};
    if (section.kind != YamlValue::Kind::Map) {
      const std::string subject = name.empty() ? "the file" : name;
      const std::string example = first_key_under(name.empty() ? "" : name + ".")->name;
      return error_at(origin_.file, section.line,
                      fmt::format("{} must hold `key: value` lines, such as {}, not {}", subject, example,
                                  describe_value(section)));
    }
    for (const YamlValue& item : section.items) {
      if (Status read = read_item(item, name.empty() ? item.key : name + "." + item.key); !read) return read;
    }
    return {};
  }

 private:
  [[nodiscard]] const SettingKey* first_key_under(const std::string& prefix) const {
    const auto key = std::find_if(keys_.begin(), keys_.end(),
                                  [&](const SettingKey& known) { return known.name.starts_with(prefix); });
    return key == keys_.end() ? nullptr : &*key;
  }

  Status read_item(const YamlValue& item, const std::string& name) {
    const auto key =
        std::find_if(keys_.begin(), keys_.end(), [&](const SettingKey& known) { return known.name == name; });
    const bool is_section = first_key_under(name + ".") != nullptr;
    if (key == keys_.end() && !is_section) {
      return error_at(origin_.file, item.key_line,
                      fmt::format("unknown key \"{}\"; the nearest known key is {}", printable(name, 120),
                                  nearest_key(name, keys_)));
    }
    if (const std::size_t dot = item.key.find('.'); dot != std::string::npos) {
      return error_at(origin_.file, item.key_line,
                      fmt::format("write \"{}\" as nested keys: `{}:`, and the rest indented below it",
                                  item.key, item.key.substr(0, dot)));
    }
    if (is_section) return read_section(item, name);
    if (item.kind == YamlValue::Kind::Null) return {};

    origin_.lines[name] = item.key_line;
    const YamlValue* culprit = key->store(item);
    if (culprit == nullptr) return {};
    const bool is_entry = culprit != &item && !culprit->key.empty();
    return error_at(
        origin_.file, is_entry ? culprit->key_line : culprit->line,
        fmt::format("{} must be {}, not {}{}", name, key->takes,
                    is_entry ? printable(culprit->key, 80) + ": " : "", describe_value(*culprit)));
  }

  std::vector<SettingKey> keys_;
  SettingsOrigin& origin_;
};

Status check_key_combinations(const Settings& settings, const SettingsOrigin& origin) {
  const MeshSettings& mesh = settings.mesh;
  const AlertmanagerSettings& alerts = settings.alertmanager;
  const char* peers_key = mesh.peers_file.empty() ? "mesh.peers_dns" : "mesh.peers_file";
  if (!mesh.peers.empty()) peers_key = "mesh.peers";

  const struct {
    bool wrong;
    const char* key;
    const char* cause;
  } rules[] = {
      {mesh.enabled() && mesh.key_file.empty() && !mesh.insecure, peers_key,
       "peers need mesh.key_file (`rdmawatch keygen` makes a key), or `insecure: true`"},
      {mesh.insecure && !mesh.key_file.empty(), "mesh.insecure",
       "it would leave mesh.key_file unused: remove one of the two"},
      {settings.policy.devices.include.empty(), "devices.include",
       R"(an empty list would read no device; ["*"] reads all)"},
      {settings.state_dir.empty(), "state_dir", "the path is empty"},
      {!alerts.password_file.empty() && alerts.username.empty(), "alertmanager.password_file",
       "it needs alertmanager.username"},
      {!alerts.bearer_token_file.empty() && !alerts.username.empty(), "alertmanager.bearer_token_file",
       "it cannot be used together with alertmanager.username"},
      {!alerts.cert_file.empty() && alerts.key_file.empty(), "alertmanager.cert_file",
       "it needs alertmanager.key_file"},
      {!alerts.key_file.empty() && alerts.cert_file.empty(), "alertmanager.key_file",
       "it needs alertmanager.cert_file"},
  };
  for (const auto& rule : rules) {
    if (rule.wrong) return origin.blame(rule.key, {rule.cause});
  }
  return {};
}

void anchor_relative_paths(Settings& settings, const std::string& file) {
  const std::filesystem::path folder = std::filesystem::path{file}.parent_path();
  AlertmanagerSettings& alerts = settings.alertmanager;
  for (std::string* path :
       {&settings.state_dir, &settings.mesh.peers_file, &settings.mesh.key_file, &alerts.password_file,
        &alerts.bearer_token_file, &alerts.ca_file, &alerts.cert_file, &alerts.key_file}) {
    if (!path->empty()) *path = (folder / *path).string();
  }
}

}  // namespace

Error SettingsOrigin::blame(const std::string& key, const Error& error) const {
  const auto line = lines.find(key);
  return error.within(line == lines.end() ? key : fmt::format("{}:{}: {}", file, line->second, key));
}

std::string host_name() {
  std::array<char, 256> name{};
  if (::gethostname(name.data(), name.size() - 1) != 0 || name.front() == '\0') return "localhost";
  return printable(name.data());
}

Result<Settings> parse_settings(std::string_view text, SettingsOrigin& origin) {
  const auto document = parse_yaml(text, origin.file);
  if (!document) return document.error();
  Settings settings;
  if (const Status read = SettingsReader{settings, origin}.read_section(*document, ""); !read) {
    return read.error();
  }
  if (const Status checked = check_key_combinations(settings, origin); !checked) return checked.error();
  anchor_relative_paths(settings, origin.file);
  if (settings.node_name.empty()) settings.node_name = host_name();
  return settings;
}

Result<Settings> load_settings(const std::string& path, SettingsOrigin& origin) {
  origin = {.file = path.empty() ? kDefaultSettingsFile : path};
  const auto text = read_text_file(origin.file, kMaxYamlBytes);
  if (text) return parse_settings(*text, origin);
  if (!path.empty() || text.error().code != ENOENT) return text.error();
  origin = {};
  return Settings{.node_name = host_name()};
}

Result<Settings> load_settings(const std::string& path) {
  SettingsOrigin origin;
  return load_settings(path, origin);
}

}  // namespace rdmawatch
