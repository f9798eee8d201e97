#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "mesh/protocol/context.h"

namespace rdmawatch {

struct LinkPlan {
  SessionId session = 0;
  std::shared_ptr<LocalPort> port;
  PortId peer_port = 0;
  std::optional<PKey> pkey;
  std::uint32_t flow_label = 0;
  BeatSize largest = BeatSize::Small;  // a small beat always goes first
};

// One requesting queue pair and the peer's responding one. It starts as a trial: it connects, beats, and
// has a failure vouched for by the peer. One that passed can be kept as a path's standing link.
class Link {
 public:
  enum class Outcome : std::uint8_t {
    Pending,
    Passed,
    Failed,
    Inconclusive,  // says nothing of the path
  };

  Link(MeshContext& context, LinkPlan plan);
  ~Link();
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;

  void handle(const TransportEvent& event);
  void handle(const Message& message);
  void check_deadline();
  void charge_if_overdue();
  void forgive_pause();

  // Ends the trial. From now on a failure is only a suspicion, which a fresh trial must confirm.
  void keep();
  void beat(BeatSize size);

  [[nodiscard]] const LinkPlan& plan() const { return plan_; }
  [[nodiscard]] Outcome outcome() const { return outcome_; }
  [[nodiscard]] BeatSize size() const { return size_; }  // of the latest beat
  [[nodiscard]] Instant posted() const { return posted_; }
  [[nodiscard]] std::optional<Duration> rtt() const { return rtt_; }  // empty if this host was too busy
  [[nodiscard]] FailureCause cause() const { return cause_; }
  [[nodiscard]] bool arrived() const { return arrived_; }
  [[nodiscard]] const std::string& note() const { return note_; }
  [[nodiscard]] std::uint32_t mtu() const { return local_.mtu; }
  [[nodiscard]] std::uint32_t peer_mtu() const { return peer_mtu_; }

 private:
  enum class Stage : std::uint8_t { Opening, Offered, Connecting, Beating, Idle, Vouching, Over };

  void offer(const Endpoint& local);
  void complete(const BeatCompleted& completion);
  void record_rtt(Duration rtt);
  void fail_beat();
  void fail(FailureCause cause);
  void give_up(std::string note);
  void release();
  void charge_timeouts();
  [[nodiscard]] Route route() const;

  MeshContext& context_;
  LinkPlan plan_;
  QueuePairId id_;
  Stage stage_ = Stage::Opening;
  Outcome outcome_ = Outcome::Pending;
  bool standing_ = false;
  bool charged_ = false;
  bool arrived_ = false;
  BeatSize size_ = BeatSize::Small;
  FailureCause cause_ = FailureCause::NoAcknowledgement;
  std::uint64_t sequence_ = 0;
  Instant posted_;
  Instant deadline_;
  std::optional<Duration> rtt_;
  Endpoint local_;
  std::uint32_t peer_mtu_ = 0;
  std::string note_;
};

}  // namespace rdmawatch
