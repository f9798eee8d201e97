#include "mesh/control/session_hub.h"

#include <algorithm>
#include <cerrno>
#include <random>
#include <utility>

namespace rdmawatch {
namespace {

constexpr Duration kClosingPatience = 2s;

std::uint64_t new_incarnation() {
  std::random_device source;
  return std::uniform_int_distribution<std::uint64_t>(1)(source);
}

}  // namespace

SessionHub::SessionHub(EventLoop& loop, std::function<void(const ControlEvent&)> deliver,
                       const Resolver::LookUp& look_up)
    : loop_(loop),
      deliver_(std::move(deliver)),
      incarnation_(new_incarnation()),
      dial_resolver_(loop, look_up),
      caller_resolver_(loop, look_up) {}

Status SessionHub::listen(const std::string& address, std::uint16_t port) {
  const bool same_port = acceptor_ && port == acceptor_->port();
  if (same_port && address == listen_address_) return {};
  const auto start = [this](Descriptor listener) {
    acceptor_ = std::make_unique<Acceptor>(loop_, std::move(listener),
                                           [this](Connection connection) { accept(std::move(connection)); });
  };
  if (same_port) acceptor_.reset();  // its address may overlap the new one
  auto listener = listen_on(address, port);
  if (!listener) {
    if (same_port) {
      if (auto earlier = listen_on(listen_address_, port)) start(std::move(*earlier));
    }
    return listener.error();
  }
  start(std::move(*listener));
  listen_address_ = address;
  return {};
}

void SessionHub::stop_listening() {
  acceptor_.reset();
  listen_address_.clear();
}

void SessionHub::set_keys(MeshKeys keys) {
  if (keys == (keys_ ? keys_->all() : MeshKeys())) return;
  keys_ = keys.empty() ? nullptr : std::make_shared<const TlsKeys>(std::move(keys));
  const auto disallowed = [this](const Session& session) {
    return (session.stage == Stage::Open || session.stage == Stage::Identifying) && !trusted(session);
  };
  for (Session* const session : sessions_where(disallowed)) {
    end(*session, CloseCause::Refused, "this node's keys changed");
  }
}

void SessionHub::set_members(std::shared_ptr<const MemberList> members, const std::string& self) {
  self_ = self;
  if (!members) members = std::make_shared<MemberList>();
  if (members == members_) return;
  members_ = std::move(members);
  const auto unlisted = [this](const Session& session) {
    return session.side == Side::Answering && session.stage == Stage::Open &&
           std::none_of(members_->begin(), members_->end(),
                        [&](const Member& member) { return member.name == session.peer; });
  };
  for (Session* const session : sessions_where(unlisted)) {
    // Its queue pairs go with the session, which must not read as a broken path.
    session->channel->send(Refusal{.objection = Objection::Unlisted});
    end(*session, CloseCause::Refused, "it left this node's peer list");
  }
}

void SessionHub::send(SessionId id, Message message) {
  const auto found = sessions_.find(id);
  if (found != sessions_.end() && found->second->stage == Stage::Open) {
    found->second->channel->send(std::move(message));
  }
}

void SessionHub::close(SessionId id) {
  reported_.erase(id);
  const auto found = sessions_.find(id);
  if (found == sessions_.end() || found->second->stage == Stage::Closing) return;
  Session& session = *found->second;
  if (session.stage != Stage::Open) return end(session, CloseCause::Unreachable, {});
  session.stage = Stage::Closing;
  session.channel->finish();
  session.deadline.set(kClosingPatience, [this, &session] { end(session, CloseCause::Unreachable, {}); });
}

std::string SessionHub::remote_address(SessionId id) const {
  const auto found = sessions_.find(id);
  return found == sessions_.end() ? std::string() : found->second->address;
}

SessionHub::Session& SessionHub::add_session(Side side) {
  const SessionId id = ++last_id_;
  return *(sessions_[id] = std::make_shared<Session>(loop_, id, side));
}

void SessionHub::attach(Session& session, Connection connection) {
  session.stage = Stage::Greeting;
  session.address = std::move(connection.address);
  session.channel = std::make_shared<Channel>(
      loop_, std::move(connection.socket), session.side, keys_,
      Channel::Listener{
          .received = [this, &session](Frame frame) { receive(session, std::move(frame)); },
          .ended = [this, &session](const Channel::Ending& ending) { channel_ended(session, ending); }});
  session.channel->start();
}

Greeting SessionHub::our_greeting() const {
  return {kProtocolVersion, kOldestProtocolVersion, self_, incarnation_, listening_port()};
}

bool SessionHub::trusted(const Session& session) const {
  const std::string_view identity = session.channel->key_identity();
  return keys_ ? keys_->find(identity) != nullptr : identity.empty();
}

void SessionHub::receive(Session& session, Frame frame) {
  if (std::holds_alternative<FromLaterRelease>(frame)) return;
  auto* const message = std::get_if<Message>(&frame);
  const auto* const greeting = std::get_if<Greeting>(&frame);
  const auto* const refusal = std::get_if<Refusal>(&frame);
  if (session.stage == Stage::Open && message != nullptr) {
    emit(MessageReceived{session.id, std::move(*message)});
  } else if (session.side == Side::Dialling && (session.stage == Stage::Greeting || refusal != nullptr)) {
    take_answer(session, frame);
  } else if (session.stage == Stage::Greeting && greeting != nullptr) {
    take_greeting(session, *greeting);
  } else {
    drop(session, DropReason::Garbage, "it sent a message out of turn");
  }
}

void SessionHub::channel_ended(Session& session, const Channel::Ending& ending) {
  if (ending.offence) return drop(session, *ending.offence, ending.detail);
  if (session.side == Side::Answering && session.stage == Stage::Greeting) {
    return drop(session, DropReason::Silent, "it left without a greeting");
  }
  end(session, CloseCause::Unreachable, ending.detail);
}

void SessionHub::open(Session& session) {
  session.stage = Stage::Open;
  session.deadline.cancel();
  session.channel->allow_large_frames();
  reported_.insert(session.id);
  emit(SessionOpened{session.id, session.peer, session.side == Side::Answering});
}

void SessionHub::drop(Session& session, DropReason reason, const std::string& detail) {
  drops_.record(reason, session.address, detail, std::chrono::steady_clock::now());
  end(session, CloseCause::Unreachable, detail);
}

void SessionHub::end(Session& session, CloseCause cause, std::string detail) {
  const SessionId id = session.id;
  if (reported_.contains(id)) emit(SessionClosed{id, cause, std::move(detail)});
  if (session.channel) session.channel->stop();
  sessions_.erase(id);
}

std::vector<SessionHub::Session*> SessionHub::sessions_where(
    const std::function<bool(const Session&)>& holds) const {
  std::vector<Session*> found;
  for (const auto& [id, session] : sessions_) {
    if (holds(*session)) found.push_back(session.get());
  }
  return found;
}

void SessionHub::emit(ControlEvent event) {
  pending_.push_back(std::move(event));
  if (pending_.size() > 1) return;
  run_on(loop_, [weak = weak_from_this()] {
    if (const auto self = weak.lock()) self->deliver_pending();
  });
}

void SessionHub::deliver_pending() {
  for (const ControlEvent& event : std::exchange(pending_, {})) {
    const SessionId id = std::visit([](const auto& each) { return each.id; }, event);
    if (!reported_.contains(id)) continue;
    if (std::holds_alternative<SessionClosed>(event)) reported_.erase(id);
    deliver_(event);
  }
}

}  // namespace rdmawatch
