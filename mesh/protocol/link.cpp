#include "mesh/protocol/link.h"

#include <algorithm>
#include <utility>

namespace rdmawatch {
namespace {

constexpr Duration kVouchDeadline = 2s;

}  // namespace

Link::Link(MeshContext& context, LinkPlan plan)
    : context_(context),
      plan_(std::move(plan)),
      id_(++context.last_link),
      posted_(context.now),
      deadline_(context.now + kHandshakeDeadline) {
  context_.links.emplace(id_, this);
  ++context_.trials;
  const PortFacts& port = plan_.port->view.facts;
  context_.transport.open(id_, {.device = port.device, .port = port.port, .pkey = plan_.pkey},
                          QueuePairRole::Requester);
}

Link::~Link() {
  release();
  if (!standing_) --context_.trials;
  context_.links.erase(id_);
}

void Link::handle(const TransportEvent& event) {
  if (stage_ == Stage::Vouching || stage_ == Stage::Over) return;
  if (const auto* completion = std::get_if<BeatCompleted>(&event)) {
    if (stage_ == Stage::Beating && completion->sequence == sequence_) complete(*completion);
  } else if (const auto* opened = std::get_if<QueuePairOpened>(&event)) {
    if (stage_ == Stage::Opening) offer(opened->endpoint);
  } else if (const auto* failed = std::get_if<QueuePairFailed>(&event)) {
    if (failed->unresolved && stage_ == Stage::Connecting) {
      fail(FailureCause::PeerAddressUnresolved);
    } else {
      give_up(failed->error.message);
    }
  } else if (stage_ == Stage::Connecting) {
    beat(BeatSize::Small);
  }
}

void Link::handle(const Message& message) {
  if (const auto* reply = std::get_if<OpenReply>(&message)) {
    if (stage_ != Stage::Offered) return;
    stage_ = Stage::Connecting;
    peer_mtu_ = reply->endpoint.mtu;
    context_.transport.connect(id_, reply->endpoint, route());
  } else if (const auto* refusal = std::get_if<LinkRefused>(&message)) {
    if (stage_ == Stage::Over) return;
    if (refusal->reason == RefusalReason::Unresolved && stage_ == Stage::Offered) {
      release();
      cause_ = FailureCause::OwnAddressUnresolved;
      outcome_ = Outcome::Failed;
    } else {
      give_up("the peer has no queue pair for it: " + refusal->detail);
    }
  } else if (const auto* closed = std::get_if<CloseReply>(&message)) {
    if (stage_ != Stage::Vouching) return;
    if (!closed->intact) return give_up("the peer was paused during the test");
    stage_ = Stage::Over;
    arrived_ = sequence_ != 0 && closed->last_received == sequence_;
    outcome_ = Outcome::Failed;
  }
}

void Link::charge_if_overdue() {
  if (stage_ == Stage::Beating && context_.now - posted_ >= kBeatOverdue) charge_timeouts();
}

void Link::check_deadline() {
  if (outcome_ != Outcome::Pending || context_.now < deadline_) return;
  if (stage_ == Stage::Beating) {
    fail_beat();
  } else if (stage_ == Stage::Opening || stage_ == Stage::Connecting) {
    give_up("the device took too long over a queue pair");
  } else {
    give_up("the peer did not answer over TCP");
  }
}

void Link::forgive_pause() {
  if (outcome_ != Outcome::Pending) return;
  if (standing_) {
    deadline_ = context_.now + kBeatDeadline;
  } else {
    give_up("this host was paused during the test");
  }
}

void Link::keep() {
  standing_ = true;
  --context_.trials;
}

void Link::beat(BeatSize size) {
  stage_ = Stage::Beating;
  outcome_ = Outcome::Pending;
  size_ = size;
  charged_ = false;
  posted_ = context_.now;
  deadline_ = posted_ + kBeatDeadline;
  HeartbeatTally& tally = plan_.port->view.tally;
  ++tally.beats_sent;
  ++tally.packets_sent;
  context_.transport.post(id_, ++sequence_, size);
}

void Link::offer(const Endpoint& local) {
  stage_ = Stage::Offered;
  local_ = local;
  OpenRequest request{.link = id_, .port = plan_.peer_port, .endpoint = local, .route = route()};
  if (plan_.pkey) request.partition = partition_of(*plan_.pkey);
  context_.control.send(plan_.session, request);
}

void Link::complete(const BeatCompleted& completion) {
  if (completion.status == BeatStatus::RetriesExceeded) return fail_beat();
  if (completion.status == BeatStatus::Other)
    return give_up("a beat ended in an error of the queue pair's own");
  if (completion.rtt >= kBeatOverdue) charge_timeouts();
  HeartbeatTally& tally = plan_.port->view.tally;
  tally.last_completed = std::max(posted_, tally.last_completed.value_or(posted_));
  record_rtt(completion.rtt);
  if (!standing_ && size_ != plan_.largest) return beat(plan_.largest);
  stage_ = Stage::Idle;
  outcome_ = Outcome::Passed;
}

void Link::record_rtt(Duration rtt) {
  if (context_.lag_ended > posted_ && context_.lag * 4 >= rtt) {
    rtt_.reset();
    return;
  }
  rtt_ = rtt;
  RttHistogram& histogram = plan_.port->view.tally.rtt;
  const auto& bounds = RttHistogram::kBoundsSeconds;
  const double seconds = to_seconds(rtt);
  const auto bucket = std::lower_bound(bounds.begin(), bounds.end(), seconds) - bounds.begin();
  ++histogram.counts[static_cast<std::size_t>(bucket)];
  histogram.sum_seconds += seconds;
}

void Link::fail_beat() {
  charge_timeouts();
  ++plan_.port->view.tally.beats_failed;
  fail(FailureCause::NoAcknowledgement);
}

// A dead peer process fails a beat just as a cut cable does, so only the peer's answer makes it a failure.
void Link::fail(FailureCause cause) {
  cause_ = cause;
  release();
  if (standing_) {
    outcome_ = Outcome::Failed;
    return;
  }
  stage_ = Stage::Vouching;
  deadline_ = context_.now + kVouchDeadline;
}

void Link::give_up(std::string note) {
  release();
  outcome_ = Outcome::Inconclusive;
  note_ = std::move(note);
}

void Link::release() {
  charge_if_overdue();
  const Stage stage = std::exchange(stage_, Stage::Over);
  if (stage == Stage::Vouching || stage == Stage::Over) return;
  context_.transport.close(id_);
  if (stage != Stage::Opening) context_.control.send(plan_.session, CloseRequest{id_});
}

// A completion does not say how often it was retried, so assume the most.
void Link::charge_timeouts() {
  HeartbeatTally& tally = plan_.port->view.tally;
  tally.last_overdue = context_.now;
  if (!std::exchange(charged_, true)) tally.ack_timeouts += kRetryCount + 1U;
}

Route Link::route() const {
  return {.flow_label = plan_.flow_label,
          .traffic_class = context_.settings.traffic_class,
          .service_level = context_.settings.service_level};
}

}  // namespace rdmawatch
