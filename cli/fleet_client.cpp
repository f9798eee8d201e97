#include "cli/fleet_client.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "cli/daemon_client.h"
#include "cli/daemon_status.h"
#include "config/settings.h"
#include "daemon/process_limits.h"
#include "daemon/question_relay.h"
#include "daemon/relayed_inquiry.h"
#include "mesh/members/host_list.h"
#include "mesh/members/node_names.h"
#include "model/text.h"

namespace rdmawatch {
namespace {

constexpr Duration kDaemonPatience = 3s;

// One line on standard error, which is rewritten and finally erased.
class ProgressLine {
 public:
  explicit ProgressLine(std::string label) : label_(::isatty(STDERR_FILENO) != 0 ? std::move(label) : "") {}
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { write(""); }

  void show(std::size_t done, std::size_t total) {
    write(fmt::format("{}: {} of {} nodes", label_, done, total));
  }

 private:
  void write(const std::string& text) {
    if (label_.empty()) return;
    fmt::print(stderr, "\r{:{}}\r{}", "", std::exchange(width_, text.size()), text);
  }

  std::string label_;
  std::size_t width_ = 0;
};

Result<MeshKeys> read_mesh_key(const CommonFlags& flags) {
  const auto settings = load_settings(flags.config_file);
  if (!settings) return settings.error();
  if (settings->mesh.key_file.empty()) return Error{"this needs the mesh key, and mesh.key_file is not set"};
  auto keys = read_key_file(settings->mesh.key_file);
  if (!keys) return keys.error().within("this needs the mesh key");
  return keys;
}

}  // namespace

Result<std::unique_ptr<FleetClient>> FleetClient::open(const CommonFlags& flags, Access access) {
  auto client = std::make_unique<FleetClient>();
  client->access_ = access;
  client->socket_ = flags.socket;
  if (const Status read = client->read_members(); !read) return read.error();
  if (access == Access::WithKey) {
    auto keys = read_mesh_key(flags);
    if (!keys) return keys.error();
    client->membership_.keys = std::move(*keys);
    prepare_process();
  }
  const Status watching =
      client->signals_.start(client->loop_.get(), {SIGINT, SIGTERM},
                             [&self = *client](int /*signal*/) { self.interrupted_ = true; });
  if (!watching) return watching.error();
  return client;
}

Status FleetClient::read_members() {
  const auto text = ask_daemon(socket_, "/api/v1/members", kDaemonPatience);
  if (!text && means_no_daemon(text.error())) {
    return Error{text.error().message + "; this command needs the daemon of a member: start it on this node",
                 text.error().code};
  }
  const auto json = text ? parse_json(*text) : text.error();
  auto membership = json ? read_json<Membership>(*json, "members") : json.error();
  if (!membership) return membership.error();
  membership->keys = std::move(membership_.keys);
  membership_ = std::move(*membership);
  return {};
}

Result<std::vector<std::string>> FleetClient::select(const std::vector<std::string>& host_lists) const {
  std::set<std::string> nodes;
  const auto short_name = [](const std::string& host) { return host.substr(0, host.find('.')); };
  std::multimap<std::string, const Member*> by_short_name;
  for (const Member& member : *membership_.members) {
    by_short_name.emplace(short_name(member.host), &member);
    if (host_lists.empty()) nodes.insert(member.name);
  }
  if (host_lists.empty()) nodes.insert(membership_.self);
  MemberList wanted;
  for (const std::string& list : host_lists) {
    if (const Status read = append_host_list(list, 0, wanted); !read) return read.error();
  }
  if (!host_lists.empty() && wanted.empty()) return Error{"the list of hosts is empty"};
  for (const Member& host : wanted) {
    bool listed = false;
    for (auto [each, end] = by_short_name.equal_range(short_name(host.host)); each != end; ++each) {
      const Member& member = *each->second;
      if (!names_same_host(member.host, host.host) || (host.port != 0 && host.port != member.port)) continue;
      nodes.insert(member.name);
      listed = true;
    }
    if (!listed)
      nodes.insert(names_same_host(host.host, membership_.node_name) ? membership_.self : host.name);
  }
  return in_natural_order(nodes);
}

Result<std::vector<NodeAnswer>> FleetClient::ask(const Questions& questions,
                                                 const std::string& progress_label) {
  std::map<std::string, NodeAnswer> answers;
  const auto answered = [&answers](NodeAnswer answer) {
    const std::string node = answer.node;
    answers[node] = std::move(answer);
  };
  std::optional<Inquiry> direct;
  std::optional<RelayedInquiry> relayed;
  if (access_ == Access::WithKey) {
    direct.emplace(loop_.get(), membership_, questions, /*relayed=*/false, answered);
  } else {
    const auto relay = SocketAddress::of_path(relay_socket(socket_));
    if (!relay) return relay.error();
    relayed.emplace(loop_.get(), *relay, questions, answered);
  }
  const auto complete = [&] { return answers.size() >= questions.nodes.size(); };
  const auto done = [&] { return complete() || (relayed && relayed->failure()); };
  // The inquiry itself ends before this, with its reason for each node.
  const Instant deadline = steady_now() + questions.patience + 500ms;
  ProgressLine progress(progress_label);
  while (!done() && steady_now() < deadline) {
    progress.show(answers.size(), questions.nodes.size());
    if (const Status waited = wait_until(done, steady_now() + 100ms); !waited) return waited.error();
  }
  if (!complete() && done()) return *relayed->failure();
  std::vector<NodeAnswer> ordered;
  for (const NodeQuestion& question : questions.nodes) {
    const NodeAnswer late{.node = question.node,
                          .detail = "no answer within " + format_duration(questions.patience)};
    ordered.push_back(std::move(answers.try_emplace(question.node, late).first->second));
  }
  return ordered;
}

void FleetClient::keep_open(Questions questions) {
  kept_open_ = std::make_unique<Inquiry>(loop_.get(), membership_, std::move(questions), /*relayed=*/false,
                                         [](const NodeAnswer& /*answer*/) {});
}

Status FleetClient::pause(Duration time) {
  return wait_until([] { return false; }, steady_now() + time);
}

Status FleetClient::wait_until(const std::function<bool()>& done, Instant deadline) {
  loop_.run_until([&] { return interrupted_ || done(); }, deadline);
  if (interrupted_) return Error{"interrupted", EINTR};
  return {};
}

Questions questions_for(const std::vector<std::string>& nodes, std::string topic, const Json& question,
                        Duration patience) {
  Questions questions{.topic = std::move(topic), .patience = patience};
  for (const std::string& node : nodes) questions.nodes.push_back({node, question});
  return questions;
}

int fail_unless_interrupted(const Error& error, int exit_code) {
  return fail_with(error, error.code == EINTR ? kExitInterrupted : exit_code);
}

}  // namespace rdmawatch
