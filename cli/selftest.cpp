#include <algorithm>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "cli/command.h"
#include "cli/fleet_client.h"
#include "cli/local_reading.h"
#include "collectors/poller.h"
#include "config/nccl_conf.h"
#include "exporters/terminal.h"
#include "probe/live_machine.h"
#include "probe/selftest/selftest_report.h"

namespace rdmawatch {
namespace {

constexpr Duration kSelftestReadPatience = 45s;

constexpr const char* kSelftestExamples = R"(Examples:
  sudo rdmawatch selftest gpu002 > selftest.txt 2>&1   Both nodes run the daemon; attach the file to a bug

Exit codes: 0 nothing is contradicted, 1 something is, 3 it could not run or loaded no port,
130 interrupted.)";

struct SelftestFlags {
  std::string peer;
  bool json = false;
  bool force = false;
};

Result<Member> selftest_peer(const FleetClient& client, const std::string& host) {
  const auto named = client.select({host});
  if (!named) return named.error();
  if (named->size() != 1 || named->front() == client.membership().self)
    return Error{fmt::format("{}: give one node other than this one", host)};
  const MemberList& members = *client.membership().members;
  const auto member = std::ranges::find(members, named->front(), &Member::name);
  if (member == members.end()) return Error{host + " is not among this node's peers; list it in mesh.peers"};
  return *member;
}

Result<std::vector<SelftestNode>> read_both_nodes(FleetClient& client, const std::vector<std::string>& names,
                                                  const SelftestQuestion& question) {
  const auto answers = client.ask(questions_for(names, kSelftestTopic, Json(question), kSelftestReadPatience),
                                  "Reading ports");
  if (!answers) return answers.error();
  std::vector<SelftestNode> nodes;
  for (const NodeAnswer& answer : *answers) {
    if (answer.outcome != AnswerOutcome::Answered)
      return Error{fmt::format("{} cannot take part: {}", answer.node, answer.detail)};
    auto node = read_json<SelftestNode>(answer.json, "its answer");
    if (!node) return node.error().within(answer.node);
    node->node = answer.node;
    nodes.push_back(std::move(*node));
  }
  return nodes;
}

Result<std::vector<Step>> probe_for_selftest(const Membership& membership, const Member& peer,
                                             const CommonFlags& flags) {
  auto reading = read_locally(flags, VerbsUse::Needed);
  if (!reading) return reading.error();
  Settings settings = reading->settings;
  for (const std::string& notice : load_nccl_conf(settings.mesh)) print_error("warning: " + notice);
  const ProbeRequest request{.peer = peer,
                             .local = judge_locally(std::move(*reading)),
                             .policy = settings.policy,
                             .started = steady_now(),
                             .jobs = settings.mesh.heartbeat.jobs,
                             .own_devices = reads_own_sysfs(flags.sysfs)};
  LiveMachine machine(membership.keys);
  machine.control().call_from(settings.mesh.listen_address);
  machine.control().set_members(nullptr, membership.self);
  return run_probe(machine, request, [](const Step& /*step*/) {}).steps;
}

Result<SelftestEvidence> gather_selftest(const SelftestFlags& own, const CommonFlags& flags) {
  const auto opened = FleetClient::open(flags, Access::WithKey);
  if (!opened) return opened.error();
  FleetClient& client = **opened;
  const auto peer = selftest_peer(client, own.peer);
  if (!peer) return peer.error();
  const std::vector<std::string> names{client.membership().self, peer->name};

  auto before = read_both_nodes(client, names, {.time_reads = true, .force = own.force});
  if (!before) return before.error();
  auto load = test_bandwidth(
      names, own.force,
      {std::bind_front(&FleetClient::ask, &client), std::bind_front(&FleetClient::keep_open, &client)});
  if (!load) return load.error();
  auto after = read_both_nodes(client, names, {});
  if (!after) return after.error();
  // Last, since a daemon can take its packets for a job's, and would then refuse the load.
  auto steps = probe_for_selftest(client.membership(), *peer, flags);
  if (!steps) return steps.error();
  // A signal that came during the probe shows only in a wait.
  if (const Status waited = client.pause(10ms); !waited) return waited.error();
  return SelftestEvidence{std::move(*before), std::move(*after), std::move(*load), own.force,
                          std::move(*steps)};
}

int run_selftest(const SelftestFlags& own, const CommonFlags& flags) {
  const Moment started{steady_now(), std::chrono::system_clock::now()};
  const auto evidence = gather_selftest(own, flags);
  if (!evidence) return fail_unless_interrupted(evidence.error(), kSelftestCouldNotRun);
  const SelftestReport report{.started = started.wall,
                              .took = steady_now() - started.steady,
                              .nodes = evidence->before,
                              .assumptions = judge_assumptions(*evidence),
                              .loaded = !evidence->load.trials.empty()};
  print_out(own.json ? selftest_json(report) : selftest_text(report));
  return report.exit_code();
}

}  // namespace

Command add_selftest_command(CLI::App& program) {
  const auto own = std::make_shared<SelftestFlags>();
  CLI::App* parser =
      program.add_subcommand("selftest", "Try rdmawatch's assumptions about hardware, on two nodes")
          ->footer(kSelftestExamples);
  parser->add_option("PEER", own->peer, "Another member")->type_name("")->required();
  parser->add_flag("--force", own->force, "Also load ports that carry a job's traffic");
  parser->add_flag("--json", own->json, "Print the report as JSON");
  return {.parser = parser,
          .run = [own](const CommonFlags& flags) { return run_selftest(*own, flags); },
          .usage_exit_code = kSelftestCouldNotRun};
}

}  // namespace rdmawatch
