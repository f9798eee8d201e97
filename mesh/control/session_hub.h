#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "mesh/control.h"
#include "mesh/control/acceptor.h"
#include "mesh/control/channel.h"
#include "mesh/control/dialler.h"
#include "mesh/control/resolver.h"

namespace rdmawatch {

// Takes every connection from its first byte to its end. TcpControl is its public face.
class SessionHub : public std::enable_shared_from_this<SessionHub> {
 public:
  static constexpr std::size_t kMaxUnadmitted = 128;
  static constexpr std::size_t kMaxInbound = 512;
  static constexpr std::size_t kMaxInboundPerPeer = 8;

  SessionHub(EventLoop& loop, std::function<void(const ControlEvent&)> deliver,
             const Resolver::LookUp& look_up);

  Status listen(const std::string& address, std::uint16_t port);
  void stop_listening();
  void call_from(const std::string& address) { listen_address_ = address; }
  [[nodiscard]] std::uint16_t listening_port() const { return acceptor_ ? acceptor_->port() : 0; }
  void set_keys(MeshKeys keys);
  void set_members(std::shared_ptr<const MemberList> members, const std::string& self);

  SessionId dial(const Member& member);
  void send(SessionId id, Message message);
  void close(SessionId id);

  [[nodiscard]] std::size_t connections() const { return sessions_.size(); }
  [[nodiscard]] const DropLog& drops() const { return drops_; }
  [[nodiscard]] std::string remote_address(SessionId id) const;

 private:
  enum class Stage : std::uint8_t { Resolving, Connecting, Greeting, Identifying, Open, Closing };

  // Whatever calls back on its behalf is its own, or checks that it is still there.
  struct Session {
    Session(EventLoop& loop, SessionId its_id, Side its_side) : id(its_id), side(its_side), deadline(loop) {}

    SessionId id;
    Side side;
    Stage stage = Stage::Greeting;
    std::string peer;
    std::string address;
    Alarm deadline;
    std::unique_ptr<Dialler> dialler;
    std::shared_ptr<Channel> channel;
    std::size_t suspects_left = 0;
    bool from_probe = false;
  };

  // session_hub.cpp
  Session& add_session(Side side);
  void attach(Session& session, Connection connection);
  [[nodiscard]] Greeting our_greeting() const;
  [[nodiscard]] bool trusted(const Session& session) const;
  void receive(Session& session, Frame frame);
  void channel_ended(Session& session, const Channel::Ending& ending);
  void open(Session& session);
  void drop(Session& session, DropReason reason, const std::string& detail);
  void end(Session& session, CloseCause cause, std::string detail);
  [[nodiscard]] std::vector<Session*> sessions_where(const std::function<bool(const Session&)>& holds) const;
  void emit(ControlEvent event);
  void deliver_pending();

  // dialling.cpp
  void connect(Session& session, Dialler::Target target);
  void take_answer(Session& session, const Frame& frame);

  // answering.cpp
  void accept(Connection connection);
  void make_room_for_caller();
  void take_greeting(Session& session, const Greeting& greeting);
  void check_suspects(Session& session, const std::string& claimed, const std::vector<Member>& suspects);
  void admit(Session& session, const std::string& name);
  void refuse(Session& session, const Refusal& refusal, DropReason reason, const std::string& detail);

  EventLoop& loop_;
  std::function<void(const ControlEvent&)> deliver_;
  std::uint64_t incarnation_;
  std::shared_ptr<const TlsKeys> keys_;  // null when insecure
  std::shared_ptr<const MemberList> members_ = std::make_shared<MemberList>();
  std::string self_;
  std::string listen_address_;
  // Two, so that strangers cannot use up the look-ups that dialling needs.
  Resolver dial_resolver_;
  Resolver caller_resolver_;
  DropLog drops_;
  std::unique_ptr<Acceptor> acceptor_;
  SessionId last_id_ = 0;
  std::map<SessionId, std::shared_ptr<Session>> sessions_;
  std::set<SessionId> reported_;  // those that the user knows of, and has not seen the end of
  std::vector<ControlEvent> pending_;
};

}  // namespace rdmawatch
