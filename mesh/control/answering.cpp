#include <fmt/format.h>

#include <algorithm>
#include <string_view>
#include <tuple>
#include <utility>

#include "mesh/control/admission.h"
#include "mesh/control/session_hub.h"

// The part of SessionHub that decides on callers.
namespace rdmawatch {
namespace {

constexpr Duration kGreetingPatience = 5s;
// Within the time that the caller waits, so that it hears why.
constexpr Duration kIdentifyPatience = 2s;

}  // namespace

void SessionHub::accept(Connection connection) {
  make_room_for_caller();
  Session& session = add_session(Side::Answering);
  attach(session, std::move(connection));
  session.deadline.set(kGreetingPatience, [this, &session] {
    drop(session, DropReason::Silent, "it sent no greeting in time");
  });
}

// Turning the newcomer away would let a flood lock real peers out. So the address with the most callers
// waiting loses one: a silent one if it has any, and the oldest.
void SessionHub::make_room_for_caller() {
  const auto waiting = sessions_where([](const Session& session) {
    return session.side == Side::Answering &&
           (session.stage == Stage::Greeting || session.stage == Stage::Identifying);
  });
  if (waiting.size() < kMaxUnadmitted) return;
  std::map<std::string_view, int> per_address;
  for (const Session* const session : waiting) ++per_address[session->address];
  const auto claim = [&](const Session* session) {
    return std::tuple(-per_address.at(session->address), session->channel->heard_anything(), session->id);
  };
  Session* const weakest =
      *std::min_element(waiting.begin(), waiting.end(),
                        [&](const auto* one, const auto* other) { return claim(one) < claim(other); });
  drop(*weakest, DropReason::Flood, "too many connections are waiting to be admitted");
}

void SessionHub::take_greeting(Session& session, const Greeting& greeting) {
  if (!trusted(session)) {
    return refuse(session, {keys_ ? Objection::NeedsKey : Objection::HasNoKey}, DropReason::TlsMismatch,
                  fmt::format("'{}' has none of this node's keys", greeting.name));
  }
  if (greeting.incarnation == incarnation_) {
    session.channel->send(our_greeting());
    return end(session, CloseCause::Self, {});
  }
  if (!speaks_our_version(greeting)) {
    return refuse(session, {Objection::Version, fmt::format("version {}", kProtocolVersion)},
                  DropReason::Version,
                  fmt::format("'{}' speaks protocol version {}", greeting.name, greeting.version));
  }
  session.from_probe = greeting.port == 0;
  const Identification caller = identify(*members_, greeting, session.address, keys_ != nullptr);
  if (caller.name) return admit(session, *caller.name);
  check_suspects(session, greeting.name, caller.suspects);
}

void SessionHub::check_suspects(Session& session, const std::string& claimed,
                                const std::vector<Member>& suspects) {
  const auto refuse_as_unlisted = [this, &session, claimed](std::string_view remark) {
    const std::string seen = fmt::format("'{}' calling from {}{}", claimed, session.address, remark);
    refuse(session, {Objection::Unlisted, "it saw " + seen}, DropReason::Unlisted, "no member is " + seen);
  };
  if (suspects.empty()) return refuse_as_unlisted("");
  session.stage = Stage::Identifying;
  session.suspects_left = suspects.size();
  session.deadline.set(kIdentifyPatience,
                       [refuse_as_unlisted] { refuse_as_unlisted(" (a name look-up hung)"); });
  for (const Member& suspect : suspects) {
    const auto compare = [this, &session, name = suspect.name,
                          refuse_as_unlisted](const Resolver::Addresses& addresses) {
      if (session.stage != Stage::Identifying) return;
      if (addresses && std::count(addresses->begin(), addresses->end(), session.address) > 0) {
        return admit(session, name);
      }
      if (--session.suspects_left > 0) return;
      refuse_as_unlisted(addresses ? "" : fmt::format(" ({})", addresses.error().message));
    };
    caller_resolver_.resolve(suspect.host, sessions_.at(session.id), compare);
  }
}

void SessionHub::admit(Session& session, const std::string& name) {
  auto inbound = sessions_where(
      [](const Session& each) { return each.side == Side::Answering && each.stage == Stage::Open; });
  const std::size_t in_all = inbound.size();
  // Probes count apart, so that they cannot push out the session of their node's daemon.
  std::erase_if(inbound, [&](const Session* each) {
    return each->peer != name || each->from_probe != session.from_probe;
  });
  if (inbound.size() >= kMaxInboundPerPeer) {
    // The oldest is the likeliest to be left over from before a reboot.
    drop(*inbound.front(), DropReason::Flood, fmt::format("{} has too many sessions", name));
  } else if (in_all >= kMaxInbound) {
    return refuse(session, {Objection::Busy}, DropReason::Flood, "too many peers have sessions");
  }
  session.peer = name;
  session.channel->send(our_greeting());
  open(session);
}

void SessionHub::refuse(Session& session, const Refusal& refusal, DropReason reason,
                        const std::string& detail) {
  session.channel->send(refusal);
  drop(session, reason, detail);
}

}  // namespace rdmawatch
