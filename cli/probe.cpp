#include <algorithm>
#include <cerrno>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "cli/command.h"
#include "cli/daemon_client.h"
#include "cli/local_reading.h"
#include "collectors/poller.h"
#include "config/nccl_conf.h"
#include "config/settings.h"
#include "config/value_types.h"
#include "mesh/members/host_list.h"
#include "model/text.h"
#include "probe/listener.h"
#include "probe/live_machine.h"
#include "probe/output.h"

namespace rdmawatch {
namespace {

constexpr int kProbeFails = 1;
constexpr int kProbeCannotStart = 2;
constexpr int kProbeUntested = 3;

constexpr const char* kProbeExamples = R"(Examples:
  sudo rdmawatch probe gpu002             Test every port; the daemon on gpu002 is the other end
  sudo rdmawatch probe --listen gpu001    Be the other end, where no daemon runs
  sudo rdmawatch probe 172.16.1.9         Also see whether rdma_cm can use this address
  sudo rdmawatch probe gpu002 --device mlx5_3 --gid-index 0
                                          Use the port and GID that a failing job used

Exit code: 0 RDMA works, 1 a step failed, 2 the probe could not start, 3 RDMA could not be tested.)";

struct ProbeFlags {
  std::string host;
  std::string listen;
  std::string expire = "10m";
  std::optional<std::uint16_t> port;
  std::string key_file;
  bool insecure = false;
  std::vector<std::string> devices;
  std::optional<int> gid_index;
  std::string pkey;
  bool json = false;
};

Result<Report> read_for_probe(const CommonFlags& common) {
  auto reading = read_locally(common, VerbsUse::Needed);
  if (!reading) return reading.error();
  return judge_locally(std::move(*reading));
}

Result<MeshKeys> probe_keys(const ProbeFlags& flags, const Settings& settings) {
  const std::string& file = flags.key_file.empty() ? settings.mesh.key_file : flags.key_file;
  if (flags.insecure || file.empty()) return MeshKeys();
  return read_key_file(file);
}

// The peers' lists may know this node by an alias, which its daemon has worked out.
std::string name_among_peers(const CommonFlags& common, const Settings& settings) {
  const auto status = ask_daemon(common.socket, "/api/v1/status", 500ms);
  const auto document = nlohmann::json::parse(status ? *status : "", nullptr, false);
  const nlohmann::json::json_pointer self("/mesh/self");
  const bool known = document.is_object() && document.contains(self) && document[self].is_string();
  return known ? document[self].get<std::string>() : settings.node_name;
}

Status check_device_flags(const ProbeFlags& flags, const NodeSnapshot& snapshot) {
  for (const std::string& glob : flags.devices) {
    std::vector<std::string> names;
    bool found = false;
    for (const DeviceSnapshot& device : snapshot.devices) {
      for (const PortSnapshot& port : device.ports) {
        names.push_back(port_name(device.name, port.number));
        found = found || port_is_among({glob}, device.name, port.number);
      }
    }
    if (found) continue;
    return Error{fmt::format("--device {}: no such port; this node has {}", glob,
                             names.empty() ? "none" : list_in_words(names, 16))};
  }
  return {};
}

Result<ProbeRequest> probe_request(const ProbeFlags& flags, const CommonFlags& common,
                                   const Settings& settings) {
  ProbeRequest request{.policy = settings.policy,
                       .started = std::chrono::steady_clock::now(),
                       .ports = flags.devices,
                       .gid_index = flags.gid_index,
                       .jobs = settings.mesh.heartbeat.jobs,
                       .own_devices = reads_own_sysfs(common.sysfs)};
  auto peer = parse_member(trim(flags.host), flags.port.value_or(settings.mesh.port));
  if (!peer) return peer.error();
  request.peer = std::move(*peer);
  if (!flags.pkey.empty()) {
    const auto key = parse_unsigned(flags.pkey);
    if (!key || *key > UINT16_MAX || partition_of(static_cast<PKey>(*key)) == 0) {
      return Error{fmt::format("--pkey {}: a P_Key is a number such as 0x800b", flags.pkey)};
    }
    request.pkey = static_cast<PKey>(*key);
  }
  auto local = read_for_probe(common);
  if (!local) return local.error();
  request.local = std::move(*local);
  if (const Status known = check_device_flags(flags, request.local.snapshot); !known) return known.error();
  return request;
}

int probe_host(const ProbeFlags& flags, const CommonFlags& common, const Settings& settings) {
  auto request = probe_request(flags, common, settings);
  if (!request) return fail_with(request.error(), kProbeCannotStart);
  auto keys = probe_keys(flags, settings);
  if (!keys && !flags.key_file.empty()) return fail_with(keys.error(), kProbeCannotStart);
  // Most users cannot read the mesh's key. The steps on this node, and an insecure listener, need none.
  if (!keys) request->key_trouble = keys.error().message;

  LiveMachine machine(keys ? std::move(*keys) : MeshKeys());
  machine.control().call_from(settings.mesh.listen_address);
  machine.control().set_members(nullptr, name_among_peers(common, settings));
  const Terminal terminal = Terminal::for_stdout();
  std::size_t port_width = 0;
  for (const PortAssessment& each : request->local.assessments) {
    port_width = std::max(port_width, port_name(each.device, each.port).size());
  }
  const ProbeOutcome outcome = run_probe(machine, *request, [&](const Step& step) {
    if (!flags.json) print_out(step_line(terminal, step, port_width));
  });
  print_out(flags.json ? probe_json(*request, outcome, machine.now() - request->started)
                       : probe_conclusion(terminal, *request, outcome));
  if (outcome.verdict() == ProbeVerdict::Works) return 0;
  return outcome.verdict() == ProbeVerdict::Fails ? kProbeFails : kProbeUntested;
}

NodeFacts ports_to_offer(const Report& report, const JobConfig& jobs) {
  NodeFacts facts;
  for (const DeviceSnapshot& device : report.snapshot.devices) {
    for (const PortSnapshot& port : device.ports) {
      const bool left_out =
          std::any_of(report.assessments.begin(), report.assessments.end(), [&](const auto& each) {
            return each.id == port_id(device.id, port.number) &&
                   (each.role == PortRole::Auxiliary || each.role == PortRole::Retired);
          });
      if (left_out || !why_no_heartbeat(device, port).empty()) continue;
      choose_as_jobs_do(jobs, port, facts.emplace_back(facts_of(device, port)));
    }
  }
  return facts;
}

int listen_for_probes(const ProbeFlags& flags, const CommonFlags& common, const Settings& settings) {
  const auto life = parse_duration(flags.expire);
  if (!life || *life < 1s || *life > 24h) {
    return fail_with({fmt::format("--expire {}: give a time from 1s to 24h", flags.expire)},
                     kProbeCannotStart);
  }
  const std::uint16_t port = flags.port.value_or(settings.mesh.port);
  const auto peer = parse_member(trim(flags.listen), settings.mesh.port);
  if (!peer) return fail_with(peer.error(), kProbeCannotStart);
  const auto first = read_for_probe(common);
  if (!first) return fail_with(first.error(), kProbeCannotStart);
  const auto keys = probe_keys(flags, settings);
  if (!keys) {
    return fail_with({keys.error().message + "; with --insecure no key is needed"}, kProbeCannotStart);
  }

  LiveMachine machine(*keys);
  machine.control().set_members(std::make_shared<MemberList>(MemberList{*peer}), settings.node_name);
  if (const Status listening = machine.control().listen(settings.mesh.listen_address, port); !listening) {
    const char* const hint =
        listening.error().code == EADDRINUSE
            ? "; a daemon there answers its peers' probes itself, or choose another --port"
            : "";
    return fail_with({listening.error().message + hint}, kProbeCannotStart);
  }
  const Terminal terminal = Terminal::for_stdout();
  const auto tell = [&terminal](const std::string& line) { print_out(terminal.paragraph(line)); };
  tell(fmt::format("Listening on port {} for {}, admitting only {} ({}).", port, format_duration(*life),
                   peer->name, keys->empty() ? "by its address" : "with the key"));
  tell(fmt::format("There, run: rdmawatch probe {}{}{}", settings.node_name,
                   flags.port ? fmt::format(" --port {}", port) : "", flags.insecure ? " --insecure" : ""));
  const JobConfig& jobs = settings.mesh.heartbeat.jobs;
  // A device whose reads hang keeps its earlier ports: leaving them out would tell of a missing rail.
  const auto read_ports = [&common, &jobs, ports = ports_to_offer(*first, jobs)]() mutable {
    const auto report = read_for_probe(common);
    const auto hangs = [](const DeviceSnapshot& device) { return device.stalled_for.has_value(); };
    if (report && std::none_of(report->snapshot.devices.begin(), report->snapshot.devices.end(), hangs)) {
      ports = ports_to_offer(*report, jobs);
    }
    return ports;
  };
  answer_probes(machine, machine.now() + *life, read_ports, tell);
  tell("Expired.");
  return 0;
}

}  // namespace

Command add_probe_command(CLI::App& program) {
  CLI::App* const parser = program.add_subcommand(
      "probe", "Test the way to one host step by step, and name the first step that fails");
  parser->footer(kProbeExamples);
  const auto flags = std::make_shared<ProbeFlags>();
  CLI::Option* const host = parser->add_option("HOST", flags->host, "A name or address")->type_name("");
  CLI::Option* const listen =
      parser->add_option("--listen", flags->listen, "Answer the probes of this host only")
          ->type_name("PEER")
          ->excludes(host);
  parser->add_option("--expire", flags->expire, "How long to listen (default: 10m)")
      ->type_name("TIME")
      ->needs(listen);
  parser->add_option("--port", flags->port, "TCP port (default: mesh.port)")
      ->type_name("PORT")
      ->check(CLI::Range(1, 65535).description(""));
  CLI::Option* const key_file =
      parser->add_option("--key-file", flags->key_file, "The shared key (default: mesh.key_file)")
          ->type_name("FILE");
  parser->add_flag("--insecure", flags->insecure, "Use no key")->excludes(key_file);
  parser->add_option("--device", flags->devices, "Only this device or device/port; a glob; repeatable")
      ->type_name("NAME")
      ->allow_extra_args(false)
      ->excludes(listen);
  parser->add_option("--gid-index", flags->gid_index, "On RoCE, write from this GID")
      ->type_name("N")
      ->check(CLI::Range(0, 255).description(""))
      ->excludes(listen);
  parser->add_option("--pkey", flags->pkey, "On InfiniBand, write in this partition")
      ->type_name("KEY")
      ->excludes(listen);
  parser->add_flag("--json", flags->json, "Print one JSON document at the end")->excludes(listen);

  return {parser, [flags](const CommonFlags& common) {
            if (flags->host.empty() && flags->listen.empty()) {
              return fail_with({"give a HOST, or --listen PEER; see `rdmawatch probe --help`"},
                               kProbeCannotStart);
            }
            auto settings = load_settings(common.config_file);
            if (!settings) return fail_with(settings.error(), kProbeCannotStart);
            for (const std::string& notice : load_nccl_conf(settings->mesh))
              print_error("warning: " + notice);
            return flags->listen.empty() ? probe_host(*flags, common, *settings)
                                         : listen_for_probes(*flags, common, *settings);
          }};
}

}  // namespace rdmawatch
