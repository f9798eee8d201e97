#include "mesh/control/tcp_control.h"

#include <utility>

#include "mesh/control/session_hub.h"
#include "mesh/members/name_lookup.h"

namespace rdmawatch {

TcpControl::TcpControl(EventLoop& loop, MeshKeys keys, Deliver deliver)
    : hub_(std::make_shared<SessionHub>(loop, std::move(deliver), &addresses_of)) {
  hub_->set_keys(std::move(keys));
}

TcpControl::~TcpControl() = default;

Status TcpControl::listen(const std::string& address, std::uint16_t port) {
  return hub_->listen(address, port);
}
void TcpControl::call_from(const std::string& address) { hub_->call_from(address); }
std::uint16_t TcpControl::listening_port() const { return hub_->listening_port(); }
void TcpControl::set_keys(MeshKeys keys) { hub_->set_keys(std::move(keys)); }

void TcpControl::set_members(std::shared_ptr<const MemberList> members, const std::string& self) {
  hub_->set_members(std::move(members), self);
}

SessionId TcpControl::dial(const Member& member) { return hub_->dial(member); }
void TcpControl::send(SessionId id, Message message) { hub_->send(id, std::move(message)); }
void TcpControl::close(SessionId id) { hub_->close(id); }

std::size_t TcpControl::connections() const { return hub_->connections(); }
std::vector<DropCount> TcpControl::dropped_connections() const { return hub_->drops().counts(); }
std::string TcpControl::remote_address(SessionId id) const { return hub_->remote_address(id); }

}  // namespace rdmawatch
