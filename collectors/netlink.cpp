#include "collectors/netlink.h"

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>

#include "collectors/files.h"

namespace rdmawatch {

NetlinkRequest::NetlinkRequest(int type, int flags) {
  nlmsghdr* message = mnl_nlmsg_put_header(bytes_.data());
  message->nlmsg_type = static_cast<std::uint16_t>(type);
  message->nlmsg_flags = static_cast<std::uint16_t>(NLM_F_REQUEST | flags);
}

NetlinkRequest& NetlinkRequest::with(std::uint16_t attribute, std::uint32_t value) {
  mnl_attr_put_u32_check(header(), bytes_.size(), attribute, value);
  return *this;
}

NetlinkRequest& NetlinkRequest::with(std::uint16_t attribute, const std::string& text) {
  mnl_attr_put_strz_check(header(), bytes_.size(), attribute, text.c_str());
  return *this;
}

// Gives an errno, or 0.
int NetlinkSocket::exchange(nlmsghdr& request, const std::function<void(const nlmsghdr&)>& take) {
  // Opening the socket would make the kernel load ib_core, and so undo a driver's removal.
  if (bus_ == NETLINK_RDMA && ::access("/sys/class/infiniband", F_OK) != 0) return errno;
  socket_.reset(mnl_socket_open2(bus_, SOCK_CLOEXEC));
  if (!socket_ || mnl_socket_bind(socket_.get(), 0, MNL_SOCKET_AUTOPID) != 0) return errno;
  request.nlmsg_seq = ++sequence_;
  if (mnl_socket_sendto(socket_.get(), &request, request.nlmsg_len) < 0) return errno;

  auto visit = [&take](const nlmsghdr* message) { take(*message); };
  const auto callback = [](const nlmsghdr* message, void* data) {
    (*static_cast<decltype(visit)*>(data))(message);
    return MNL_CB_OK;
  };
  const bool dump = (request.nlmsg_flags & NLM_F_DUMP) == NLM_F_DUMP;
  alignas(nlmsghdr) std::array<char, 32768> answer;  // the most that the kernel sends at once
  for (;;) {
    const ssize_t size = mnl_socket_recvfrom(socket_.get(), answer.data(), answer.size());
    if (size < 0 && errno == EINTR) continue;
    if (size < 0) return errno;
    const int outcome = mnl_cb_run(answer.data(), static_cast<std::size_t>(size), sequence_,
                                   mnl_socket_get_portid(socket_.get()), callback, &visit);
    if (outcome == MNL_CB_ERROR) return errno;
    if (outcome == MNL_CB_STOP || !dump) return 0;
  }
}

Status NetlinkSocket::ask(NetlinkRequest& request, const std::function<void(const nlmsghdr&)>& take) {
  const int code = exchange(*request.header(), take);
  close();
  if (code == 0) return {};
  note_shortage(code);
  return Error::from_errno("netlink request failed", code);
}

Attributes::Attributes(const nlmsghdr& message, std::size_t family_header)
    : begin_(static_cast<const char*>(mnl_nlmsg_get_payload_offset(&message, family_header))),
      end_(static_cast<const char*>(mnl_nlmsg_get_payload_tail(&message))) {}

Attributes::Attributes(const nlattr* nest) {
  if (nest == nullptr) return;
  begin_ = static_cast<const char*>(mnl_attr_get_payload(nest));
  end_ = begin_ + mnl_attr_get_payload_len(nest);
}

const nlattr* Attributes::find(int type) const {
  const nlattr* found = nullptr;
  each([&](const nlattr* attribute) {
    if (mnl_attr_get_type(attribute) == type) found = attribute;
  });
  return found;
}

std::optional<std::uint64_t> Attributes::number(int type) const {
  const nlattr* attribute = find(type);
  switch (attribute == nullptr ? 0 : mnl_attr_get_payload_len(attribute)) {
    case sizeof(std::uint8_t): return mnl_attr_get_u8(attribute);
    case sizeof(std::uint32_t): return mnl_attr_get_u32(attribute);
    case sizeof(std::uint64_t): return mnl_attr_get_u64(attribute);
    default: return std::nullopt;
  }
}

std::string_view Attributes::bytes(int type) const {
  const nlattr* attribute = find(type);
  if (attribute == nullptr) return {};
  return {static_cast<const char*>(mnl_attr_get_payload(attribute)), mnl_attr_get_payload_len(attribute)};
}

std::string_view Attributes::text(int type) const {
  const std::string_view all = bytes(type);
  return all.substr(0, all.find('\0'));
}

}  // namespace rdmawatch
