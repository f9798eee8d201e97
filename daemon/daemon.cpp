#include "daemon/daemon.h"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <system_error>
#include <utility>

#include <spdlog/spdlog.h>
#include <nlohmann/json.hpp>

#include "collectors/poller.h"
#include "collectors/process_usage.h"
#include "daemon/alertmanager_pusher.h"
#include "daemon/fleet/fleet_cache.h"
#include "daemon/http/web_server.h"
#include "daemon/kubernetes/condition_publisher.h"
#include "daemon/mesh_runner.h"
#include "daemon/owner_watch.h"
#include "daemon/process_limits.h"
#include "daemon/question_relay.h"
#include "daemon/selftest_reader.h"
#include "daemon/service_manager.h"
#include "daemon/setup.h"
#include "daemon/start_up.h"
#include "diagnosis/diagnoser.h"
#include "exporters/finding_log.h"
#include "exporters/report_json.h"
#include "exporters/report_lookup.h"
#include "history/timeline_keeper.h"
#include "model/snapshot_json.h"
#include "model/text.h"
#include "model/verbs_permit.h"
#include "model/version.h"
#include "net/loop_timer.h"
#include "net/signal_watch.h"
#include "net/workers.h"
#include "probe/bandwidth/load_service.h"
#include "probe/reach/questions.h"
#include "probe/selftest/node_reading.h"
#include "state/state_keeper.h"

namespace rdmawatch {
namespace {

constexpr Duration kShortestDiagnosisGap = 50ms;
constexpr Duration kUsageInterval = 10s;

Result<std::string> canonical_root(const char* flag, const std::string& path) {
  std::error_code error;
  const std::filesystem::path root = std::filesystem::canonical(path, error);
  const std::string action = fmt::format("{}: cannot use {}", flag, path);
  if (error) return Error::from_errno(action, error.value());
  if (!std::filesystem::is_directory(root, error)) return Error::from_errno(action, ENOTDIR);
  return root.string();
}

// Readings go to the diagnoser, and its report to every exporter. All of it runs on the loop.
class Daemon {
 public:
  Daemon(DaemonOptions options, const Settings& settings)
      : options_(std::move(options)), settings_(settings), diagnoser_(settings.node_name, settings.policy) {}

  Status start(const Setup& setup) {
    serve_questions();
    Status started =
        signals_.start(loop_, {SIGTERM, SIGINT, SIGHUP}, [this](int signal) { take_signal(signal); });
    if (started) started = open_socket();
    if (started) started = apply(setup);
    if (started) started = open_web();
    if (!started) return started;

    spdlog::info("rdmawatch {} starts on {}, with {}", version(), settings_.node_name,
                 setup.origin.file.empty() ? "no settings file" : setup.origin.file);
    if (!socket_notice_.empty()) spdlog::warn("{}", socket_notice_);
    for (const std::string& warning : setup.warnings) spdlog::warn("{}", warning);
    take_usage(read_process_usage());
    state_.emplace(loop_, settings_.state_dir, [this] { diagnose_soon(); });
    timeline_.emplace(loop_, settings_.state_dir, settings_.history_size_mib << 20U);
    web_.routes().set_history(std::bind_front(&TimelineKeeper::answer, &*timeline_));
    follow_release(steady_now());
    poller_.emplace(loop_, collect_options(),
                    [this](NodeSnapshot snapshot) { take_snapshot(std::move(snapshot)); });
    return {};
  }

  void run() {
    private_loop_.run_until_stopped();
    mesh_.reset();
  }

 private:
  [[nodiscard]] CollectOptions collect_options() const {
    return {.sysfs = options_.sysfs,
            .procfs = options_.procfs,
            .devices = settings_.policy.devices,
            .interval = settings_.policy.poll_interval,
            .signals = settings_.policy.signals};
  }

  Status open_socket() {
    std::error_code error;
    const std::filesystem::path folder = std::filesystem::path{options_.socket}.parent_path();
    if (!folder.empty()) std::filesystem::create_directories(folder, error);
    Status listening = error
                           ? Error::from_errno("cannot make the folder of " + options_.socket, error.value())
                           : web_.listen_locally(options_.socket);
    web_.routes().serve_locally("/api/v1/snapshot", [](const Report& report) {
      return json_text(snapshot_to_json(report.snapshot));
    });
    web_.routes().serve_locally("/api/v1/release", [this](const Report& /*report*/) {
      const Duration until = released_until_.value_or(Instant()).time_since_epoch();
      return json_text({{"until_monotonic_nanoseconds", until.count()}, {"held", VerbsPermit::held()}});
    });
    web_.routes().serve_locally("/api/v1/maintenance", [this](const Report& /*report*/) {
      return json_text(
          {{"written_monotonic_nanoseconds", maintenance_followed_.time_since_epoch().count()},
           {"scraped_monotonic_nanoseconds", web_.routes().last_scrape().time_since_epoch().count()}});
    });
    web_.routes().serve_locally("/api/v1/members",
                                [this](const Report& /*report*/) { return json_text(Json(membership())); });
    if (listening) listening = relay_.listen(relay_socket(options_.socket));
    if (listening || !options_.socket_is_optional) return listening;
    socket_notice_ = listening.error().message + "; `rdmawatch status` needs --path.socket here and there";
    return {};
  }

  [[nodiscard]] Membership membership() const {
    Membership membership = mesh_ ? mesh_->membership() : membership_before_release_;
    if (membership.self.empty()) membership.self = settings_.node_name;
    membership.node_name = settings_.node_name;
    return membership;
  }

  // Without a key the control channel is as open as HTTP.
  [[nodiscard]] bool may_name_jobs(const Reply& reply) const {
    return !settings_.mesh.insecure || settings_.job_names_over_http ||
           reply.asker() == member_name(*report_);
  }

  [[nodiscard]] Error why_no_mesh() const {
    return {release_notice_.empty() ? "it has no peers set" : release_notice_};
  }

  void serve_once_read(const std::string& topic, const Topics::Handler& handler) {
    topics_.serve(topic, Askers::AnyUser, [this, handler](const Json& question, const Reply& reply) {
      if (!report_) return reply.send(Error{"it has not finished its first reading"});
      handler(question, reply);
    });
  }

  void serve_questions() {
    topics_.serve(kLoadTopic, Askers::KeyHolders,
                  [this](const Json& question, const Reply& reply) { loads_.answer(question, reply); });
    topics_.serve(kSelftestTopic, Askers::KeyHolders, [this](const Json& question, const Reply& reply) {
      if (!report_) return reply.send(Error{"it has not finished its first reading"});
      answer_selftest(question, reply, *report_, settings_.policy.poll_interval, workers_);
    });
    serve_once_read("status", [this](const Json& question, const Reply& reply) {
      reply.send(summary_json(*report_, may_name_jobs(reply), question.contains("rails")));
    });
    serve_once_read("history", [this](const Json& question, const Reply& reply) {
      const auto query = read_json<TimelineQuery>(question, "the question");
      reply.send(query ? timeline_->answer(*query, may_name_jobs(reply)) : query.error());
    });
    serve_once_read(kReachPortsTopic, [this](const Json& /*question*/, const Reply& reply) {
      if (!mesh_) return reply.send(why_no_mesh());
      reply.send(Json(reach_ports_of(mesh_->view(steady_now()), report_->assessments, report_->findings)));
    });
    topics_.serve(kReachTopic, Askers::AnyUser, [this](const Json& question, const Reply& reply) {
      if (!mesh_) return reply.send(why_no_mesh());
      mesh_->test_reach(question, reply);
    });
  }

  [[nodiscard]] RunbookLink runbook_link() const {
    if (!settings_.runbook_url.empty() || web_.url().empty()) return {.url = settings_.runbook_url};
    return {.url = web_.url() + "/runbook", .is_own = true};
  }

  // Members are taken to listen as this one does.
  [[nodiscard]] PageOffers page_offers() const {
    PageOffers offers{settings_.status_page.node_url, settings_.status_page.fleet};
    if (const std::string own = web_.url(); offers.node_url.empty() && !own.empty())
      offers.node_url = own.substr(0, own.find(':')) + "://{node}" + own.substr(own.rfind(':')) + '/';
    return offers;
  }

  Status open_web() {
    web_.routes().set_fleet(
        [this](Instant now) { return fleet_.document(now, settings_.status_page.fleet_interval); });
    web_.routes().set_alertmanager_health([this] { return pusher_.health(); });
    if (!options_.web_config_file.empty()) {
      if (Status used = web_.use_web_config(options_.web_config_file); !used) return used;
    }
    for (const std::string& address : options_.web_addresses) {
      if (Status listening = web_.listen(address); !listening) return listening;
    }
    return {};
  }

  // After an error the settings in force are the earlier ones.
  Status apply(const Setup& setup) {
    if (Status meshing = apply_to_mesh(setup); !meshing) return meshing;
    pusher_.configure(setup.settings.alertmanager);
    settings_ = setup.settings;
    setup_ = setup;
    diagnoser_.set_policy(settings_.policy);
    web_.routes().set_node_exporter_names(settings_.node_exporter_names);
    if (poller_) poller_->reconfigure(collect_options());
    if (timeline_) timeline_->set_size(settings_.history_size_mib << 20U);
    return {};
  }

  Status apply_to_mesh(const Setup& setup) {
    if (!setup.settings.mesh.enabled() || released_until_) {
      membership_before_release_ = released_until_ ? membership() : Membership();
      mesh_.reset();
      return {};
    }
    if (mesh_) return mesh_->configure(setup);
    auto mesh = std::make_unique<MeshRunner>(
        loop_, setup, options_, topics_,
        MeshRunner::Hooks{
            .news = [this] { diagnose_soon(); },
            .port_changed = [this](const std::string& device,
                                   std::optional<int> port) { poller_->refresh(device, port); }});
    Status configured = mesh->configure(setup);
    if (configured) mesh_ = std::move(mesh);
    return configured;
  }

  // While the devices are released the mesh is off, so peers hear the goodbye of a daemon that stops.
  void follow_release(Instant now) {
    const std::optional<Instant> ordered = state_->released_until();
    diagnoser_.set_released_until(ordered);
    const std::optional<Instant> until = ordered > now ? ordered : std::nullopt;
    if (std::exchange(released_until_, until) != until) {
      spdlog::info("{}", until ? "releasing the devices for up to " + format_duration(*until - now)
                               : "the release of the devices has ended");
    }
    VerbsPermit::allow(settings_.open_verbs && !until);
    if (until) rediagnosis_.set_no_later_than(*until);
    const Status meshing = until || !mesh_ ? apply_to_mesh(setup_) : Status();
    release_notice_ = meshing ? "" : "no heartbeat: " + meshing.error().message;
    if (!until) return;
    release_notice_ =
        fmt::format("the devices are released for a driver reload, until `rdmawatch resume` or for {} more",
                    format_duration(*until - now));
  }

  void take_signal(int signal) {
    if (signal != SIGHUP) {
      spdlog::info("stopping");
      service_.stopping();
      return private_loop_.stop();
    }
    service_.begin_reload();
    in_background(
        workers_, "settings", [file = options_.settings_file] { return load_setup(file); },
        [this](Result<Setup> setup) { finish_reload(std::move(setup)); });
  }

  void finish_reload(Result<Setup> setup) {
    reload_notice_.clear();
    if (setup) keep_fixed_settings(setup->settings);
    const Status applied = setup ? apply(*setup) : setup.error();
    if (!applied) reload_notice_ = "settings not reloaded, the old ones stay: " + applied.error().message;
    // Before the log says so, so that whoever waits for that line sees the effect.
    if (report_) diagnose(report_->snapshot);
    if (applied) {
      spdlog::info("settings reloaded{}{}", reload_notice_.empty() ? "" : ", but ", reload_notice_);
      for (const std::string& warning : setup->warnings) spdlog::warn("{}", warning);
    } else {
      spdlog::error("{}", reload_notice_);
    }
    service_.end_reload();
    run_on(loop_, release_free_memory);
  }

  // The history in memory and on disk belongs to these two.
  void keep_fixed_settings(Settings& wanted) {
    if (wanted.node_name == settings_.node_name && wanted.state_dir == settings_.state_dir) return;
    reload_notice_ = "node_name and state_dir change only at a restart";
    wanted.node_name = settings_.node_name;
    wanted.state_dir = settings_.state_dir;
  }

  void take_snapshot(NodeSnapshot snapshot) {
    const bool first = !report_;
    diagnose(std::move(snapshot));
    if (!first) return;
    release_free_memory();
    spdlog::info("ready: {}", service_status_line(*report_));
  }

  void take_usage(const ProcessUsage& usage) {
    usage_ = usage;
    next_usage_.set(kUsageInterval, [this] {
      in_background(workers_, "usage", read_process_usage,
                    [this](const ProcessUsage& next) { take_usage(next); });
    });
  }

  void diagnose_soon() {
    if (report_) rediagnosis_.set_no_later_than(report_->now.steady + kShortestDiagnosisGap);
  }

  void note_test_loads() {
    for (const PortId port : loads_.loaded_ports()) diagnoser_.note_test_load(port, steady_now());
  }

  void diagnose(NodeSnapshot snapshot) {
    rediagnosis_.cancel();
    const Moment now{steady_now(), std::chrono::system_clock::now()};
    const auto report = std::make_shared<Report>(Report{.node = settings_.node_name, .now = now});
    report->snapshot = std::move(snapshot);
    report->sysfs = options_.sysfs;
    follow_release(now.steady);
    if (released_until_) report->released_until = now.wall + (*released_until_ - now.steady);
    if (mesh_) report->mesh = mesh_->view(now.steady);

    if (auto history = state_->take_history(settings_.node_name, report->snapshot))
      diagnoser_.restore(std::move(*history));
    if (auto retired = state_->take_retirements(report->snapshot))
      diagnoser_.set_retirements(std::move(*retired));
    diagnoser_.set_maintenance(state_->maintenance(report->snapshot, now));
    maintenance_followed_ = state_->maintenance_written(report->snapshot);
    note_test_loads();
    Diagnosis diagnosis = diagnoser_.update(report->snapshot, report->mesh, now);
    log_maintenance(diagnosis.maintenance);
    report->maintenance = std::move(diagnosis.maintenance);
    if (diagnosis.history) state_->save(std::move(*diagnosis.history));
    report->findings = std::move(diagnosis.findings);
    report->assessments = std::move(diagnosis.assessments);
    report->missing_ports = std::move(diagnosis.missing_ports);
    report->queue_pair_owners = owners_.owners_for(*report);
    report->job_names_over_http = settings_.job_names_over_http;
    timeline_->record(*report, settings_.policy.poll_interval);
    report->starting =
        awaited_at_start(*report, timeline_->interrupted_faults(), settings_.policy, now.steady - started_);
    report->notices = notices();
    report->process = usage_;
    report->runbook = runbook_link();
    report->page = page_offers();

    report_ = report;
    web_.routes().publish(report_);
    finding_log_.publish(*report_);
    pusher_.publish(*report_);
    condition_.publish(*report_, settings_.kubernetes);
    service_.publish(*report_);
    loads_.follow(report_, settings_.bandwidth_test);

    if (diagnosis.due)
      rediagnosis_.set_no_later_than(std::max(*diagnosis.due, now.steady + kShortestDiagnosisGap));
    if (!mesh_) return;
    mesh_->set_maintenance(maintenance_remaining(report_->maintenance), steady_now());
    mesh_->set_ports(report_->snapshot, loads_.with_beats_paused(report_->assessments), steady_now());
  }

  void log_maintenance(const Maintenance& open) const {
    const Maintenance before = report_ ? report_->maintenance : Maintenance();
    for (const MaintenanceWindow& window : open) {
      if (find_window(before, window) == nullptr) spdlog::info("{}", maintenance_text(window));
    }
    for (const MaintenanceWindow& window : before) {
      if (find_window(open, window) == nullptr)
        spdlog::info("the maintenance of {} has ended", window.subject());
    }
  }

  [[nodiscard]] std::vector<std::string> notices() const {
    std::vector<std::string> all{release_notice_, reload_notice_, socket_notice_, condition_.notice()};
    std::erase(all, "");
    all.insert(all.end(), setup_.notices.begin(), setup_.notices.end());
    for (std::string& notice : state_->notices()) all.push_back(std::move(notice));
    for (std::string& notice : timeline_->notices()) all.push_back(std::move(notice));
    if (mesh_) {
      for (std::string& notice : mesh_->notices()) all.push_back(std::move(notice));
    }
    for (const AlertmanagerHealth& each : pusher_.health()) {
      if (!each.up) all.push_back(fmt::format("cannot push to Alertmanager {}: {}", each.url, each.failure));
    }
    for (std::string& notice : all) notice = printable(notice, 1024);
    return all;
  }

  PrivateLoop private_loop_;  // first, so that it outlives all that uses it
  EventLoop& loop_ = private_loop_.get();
  Instant started_ = steady_now();
  SignalWatch signals_;
  DaemonOptions options_;
  Settings settings_;
  std::string reload_notice_;
  std::string socket_notice_;
  std::string release_notice_;
  Setup setup_;                            // for the mesh to start again after a release
  std::optional<Instant> released_until_;  // empty unless the devices are released now
  Membership membership_before_release_;   // so that this node can still ask the others
  Instant maintenance_followed_;           // when the order that the report follows was written
  Diagnoser diagnoser_;
  std::shared_ptr<Report> report_;
  std::optional<StateKeeper> state_;
  std::optional<TimelineKeeper> timeline_;
  FindingLog finding_log_;
  AlertmanagerPusher pusher_{loop_};
  ConditionPublisher condition_{loop_};
  WebServer web_{loop_};
  ServiceManager service_{loop_};
  OwnerWatch owners_{loop_, collect_options()};
  ProcessUsage usage_;
  Alarm next_usage_{loop_};
  Workers workers_{loop_};
  LoopTimer rediagnosis_{loop_, [this] { diagnose(report_->snapshot); }};
  std::optional<Poller> poller_;
  LoadService loads_{loop_, [this] {
                       note_test_loads();
                       diagnose_soon();
                     }};
  Topics topics_;
  QuestionRelay relay_{loop_, topics_, [this] { return membership(); }};
  FleetCache fleet_{loop_, relay_socket(options_.socket), [this] { return membership(); }};
  std::unique_ptr<MeshRunner> mesh_;
};

}  // namespace

Status run_daemon(const DaemonOptions& options) {
  prepare_process();
  std::signal(SIGHUP, SIG_IGN);  // until the loop takes it, it must not end the process

  auto sysfs = canonical_root("--path.sysfs", options.sysfs);
  if (!sysfs) return sysfs.error();
  auto procfs = canonical_root("--path.procfs", options.procfs);
  if (!procfs) return procfs.error();
  DaemonOptions resolved = options;
  resolved.sysfs = std::move(*sysfs);
  resolved.procfs = std::move(*procfs);

  std::optional<Daemon> daemon;
  {
    const auto setup = load_setup(options.settings_file);
    if (!setup) return setup.error();
    daemon.emplace(std::move(resolved), setup->settings);
    if (Status started = daemon->start(*setup); !started) return started;
  }
  daemon->run();
  return {};
}

}  // namespace rdmawatch
