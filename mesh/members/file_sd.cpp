#include "mesh/members/file_sd.h"

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "config/yaml_tree.h"
#include "mesh/members/host_list.h"
#include "model/text.h"

namespace rdmawatch {
namespace {

constexpr const char* kFileSdShape = "file_sd must be a list of groups, each with a list of `targets`";

Status add_scrape_target(std::string_view target, std::uint16_t mesh_port, MemberList& members) {
  if (members.size() >= kMaxMembers)
    return Error{fmt::format("more targets than the limit of {}", kMaxMembers)};
  target = trim(target);
  auto member = parse_member(target, mesh_port);
  if (!member) return member.error();
  // An address, or a name in the file's own case.
  member->name = canonical_address(member->host) || target.starts_with('[')
                     ? member->host
                     : std::string{target.substr(0, member->host.size())};
  member->port = mesh_port;
  members.push_back(std::move(*member));
  return {};
}

Status check_group_key(const std::string& key) {
  if (key == "targets" || key == "labels") return {};
  return Error{fmt::format(R"(unknown key "{}": a group has "targets" and "labels")", printable(key, 80))};
}

// Takes the targets as they pass, since the labels of a large fleet would fill tens of megabytes.
class FileSdJsonReader final : public nlohmann::json_sax<nlohmann::json> {
 public:
  explicit FileSdJsonReader(std::uint16_t mesh_port) : mesh_port_(mesh_port) {}

  MemberList members;
  Status outcome;
  std::size_t error_offset = 0;  // known only for a syntax error

  bool null() override { return depth_ == kInGroup || other_value(); }
  bool boolean(bool /*value*/) override { return other_value(); }
  bool number_integer(number_integer_t /*value*/) override { return other_value(); }
  bool number_unsigned(number_unsigned_t /*value*/) override { return other_value(); }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return other_value(); }
  bool binary(binary_t& /*value*/) override { return other_value(); }
  bool string(string_t& text) override {
    return in_targets_ && depth_ == kInField ? go_on_if(add_scrape_target(text, mesh_port_, members))
                                             : other_value();
  }
  bool key(string_t& name) override {
    if (depth_ != kInGroup) return true;
    in_targets_ = name == "targets";
    return go_on_if(check_group_key(name));
  }
  bool start_array(std::size_t /*size*/) override {
    return enter(depth_ == 0 || (depth_ == kInGroup && in_targets_));
  }
  bool start_object(std::size_t /*size*/) override {
    return enter(depth_ == 1 || (depth_ == kInGroup && !in_targets_));
  }
  bool end_array() override { return leave(); }
  bool end_object() override { return leave(); }
  bool parse_error(std::size_t offset, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    std::string_view words = error.what();
    if (const std::size_t dash = words.find(" - "); dash != std::string_view::npos)
      words.remove_prefix(dash + 3);
    error_offset = offset;
    return go_on_if(Error{"bad JSON: " + printable(words)});
  }

 private:
  static constexpr int kInGroup = 2;
  static constexpr int kInField = 3;

  bool go_on_if(Status status) {
    outcome = std::move(status);
    return static_cast<bool>(outcome);
  }
  bool other_value() { return (depth_ == kInField && !in_targets_) || go_on_if(Error{kFileSdShape}); }
  bool enter(bool expected) {
    ++depth_;
    return expected || go_on_if(Error{kFileSdShape});
  }
  bool leave() {
    --depth_;
    return true;
  }

  std::uint16_t mesh_port_;
  int depth_ = 0;
  bool in_targets_ = false;
};

Status add_yaml_group(const YamlValue& group, std::string_view path, std::uint16_t mesh_port,
                      MemberList& members) {
  if (group.kind != YamlValue::Kind::Map) return error_at(path, group.line, kFileSdShape);
  for (const YamlValue& field : group.items) {
    if (const Status known = check_group_key(field.key); !known) {
      return error_at(path, field.key_line, known.error().message);
    }
    if (field.key != "targets" || field.kind == YamlValue::Kind::Null) continue;
    if (field.kind != YamlValue::Kind::List) return error_at(path, field.line, kFileSdShape);
    for (const YamlValue& target : field.items) {
      if (const Status added = add_scrape_target(target.text, mesh_port, members); !added) {
        return error_at(path, target.line, added.error().message);
      }
    }
  }
  return {};
}

}  // namespace

Result<MemberList> parse_file_sd_json(std::string_view text, std::string_view path, std::uint16_t mesh_port) {
  FileSdJsonReader reader{mesh_port};
  nlohmann::json::sax_parse(text.begin(), text.end(), &reader);
  if (reader.outcome) return std::move(reader.members);
  if (reader.error_offset == 0) return reader.outcome.error().within(path);
  const std::string_view before = text.substr(0, reader.error_offset - 1);
  return error_at(path, 1 + static_cast<int>(std::count(before.begin(), before.end(), '\n')),
                  reader.outcome.error().message);
}

Result<MemberList> parse_file_sd_yaml(std::string_view text, std::string_view path, std::uint16_t mesh_port) {
  const auto groups = parse_yaml(text, path);
  if (!groups) return groups.error();
  if (groups->kind != YamlValue::Kind::List && groups->kind != YamlValue::Kind::Null) {
    return error_at(path, groups->line, kFileSdShape);
  }
  MemberList members;
  for (const YamlValue& group : groups->items) {
    if (const Status added = add_yaml_group(group, path, mesh_port, members); !added) return added.error();
  }
  return members;
}

}  // namespace rdmawatch
