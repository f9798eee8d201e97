#include <fmt/format.h>

#include <utility>

#include "mesh/control/admission.h"
#include "mesh/control/session_hub.h"

// The part of SessionHub that opens sessions with others.
namespace rdmawatch {
namespace {

constexpr Duration kDialPatience = 3s;
constexpr Duration kConnectPatience = 2500ms;

}  // namespace

SessionId SessionHub::dial(const Member& member) {
  Session& session = add_session(Side::Dialling);
  session.stage = Stage::Resolving;
  session.peer = member.name;
  reported_.insert(session.id);
  session.deadline.set(kDialPatience, [this, &session, member] {
    end(session, CloseCause::Unreachable,
        session.stage == Stage::Resolving ? fmt::format("cannot resolve {}: no answer in time", member.host)
                                          : fmt::format("{} accepts the connection, but says nothing",
                                                        with_port(member.host, member.port)));
  });
  const Instant deadline = std::chrono::steady_clock::now() + kConnectPatience;
  dial_resolver_.resolve(
      member.host, sessions_.at(session.id),
      [this, &session, port = member.port, deadline](const Resolver::Addresses& addresses) {
        if (!addresses) return end(session, CloseCause::Unreachable, addresses.error().message);
        connect(session, {*addresses, port, listen_address_, deadline});
      });
  return session.id;
}

void SessionHub::connect(Session& session, Dialler::Target target) {
  session.stage = Stage::Connecting;
  session.dialler =
      std::make_unique<Dialler>(loop_, std::move(target), [this, &session](Result<Connection> connection) {
        if (!connection) return end(session, CloseCause::Unreachable, connection.error().message);
        session.dialler.reset();
        attach(session, std::move(*connection));
        session.channel->send(our_greeting());
      });
}

void SessionHub::take_answer(Session& session, const Frame& frame) {
  // A refusal may come in clear text. Forging one does no more than cutting the connection would.
  if (const auto* const refusal = std::get_if<Refusal>(&frame)) {
    return end(session, CloseCause::Refused, explain_refusal(*refusal));
  }
  const auto* const greeting = std::get_if<Greeting>(&frame);
  if (greeting == nullptr) return drop(session, DropReason::Garbage, "it sent a message before its greeting");
  if (!trusted(session)) return end(session, CloseCause::Refused, "it did not prove that it has the key");
  if (greeting->incarnation == incarnation_) return end(session, CloseCause::Self, "it is this process");
  if (!speaks_our_version(*greeting)) {
    return end(session, CloseCause::Refused,
               explain_refusal({Objection::Version, fmt::format("version {}", greeting->version)}));
  }
  open(session);
}

}  // namespace rdmawatch
