#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "mesh/control.h"
#include "mesh/control/keys.h"
#include "mesh/member.h"
#include "model/mesh_view.h"
#include "model/result.h"

namespace boost::asio {
class io_context;
}

namespace rdmawatch {

class SessionHub;

// The control channel on TCP. Use it, and destroy it, on the loop's thread only.
class TcpControl final : public Control {
 public:
  using Deliver = std::function<void(const ControlEvent&)>;

  // With no keys it is insecure: no TLS, and peers are admitted by their source address.
  TcpControl(boost::asio::io_context& loop, MeshKeys keys, Deliver deliver);
  ~TcpControl() override;  // does not wait for a name look-up
  TcpControl(const TcpControl&) = delete;
  TcpControl& operator=(const TcpControl&) = delete;

  // An empty `address` is every IPv4 and IPv6 one. It replaces an earlier listener, which stays on failure.
  Status listen(const std::string& address, std::uint16_t port);
  // For one that does not listen. One that does calls from the address that it listens on.
  void call_from(const std::string& address);
  [[nodiscard]] std::uint16_t listening_port() const;

  // Ends the sessions that the new keys would not have allowed.
  void set_keys(MeshKeys keys);
  // Whom to admit, and the name to greet with. Ends the inbound sessions of those no longer listed.
  void set_members(std::shared_ptr<const MemberList> members, const std::string& self);

  SessionId dial(const Member& member) override;
  // Hands the message to the kernel before it returns, unless the peer has stopped reading. So a goodbye
  // needs no further turn of the loop.
  void send(SessionId id, Message message) override;
  void close(SessionId id) override;

  [[nodiscard]] std::size_t connections() const;
  [[nodiscard]] std::vector<DropCount> dropped_connections() const;  // every reason, also at zero
  // The other end's IP address; empty if there is no such session.
  [[nodiscard]] std::string remote_address(SessionId id) const;

 private:
  std::shared_ptr<SessionHub> hub_;
};

}  // namespace rdmawatch
