#include "mesh/members/name_lookup.h"

#include <ifaddrs.h>
#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <memory>

#include <fmt/format.h>

#include "model/text.h"

namespace rdmawatch {
namespace {

using AddressRecords = std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)>;

Result<AddressRecords> look_up_records(const std::string& host, int flags) {
  const addrinfo hints{.ai_flags = flags, .ai_family = AF_UNSPEC, .ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  const int outcome = ::getaddrinfo(host.c_str(), nullptr, &hints, &first);
  if (outcome == EAI_SYSTEM) return Error::from_errno("cannot resolve " + host, errno);
  if (outcome != 0) return Error{fmt::format("cannot resolve {}: {}", host, ::gai_strerror(outcome))};
  return AddressRecords{first, &::freeaddrinfo};
}

std::string spell_socket_address(const sockaddr& address, int flags) {
  const socklen_t size = address.sa_family == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6);
  std::array<char, NI_MAXHOST> text{};
  if (::getnameinfo(&address, size, text.data(), text.size(), nullptr, 0, flags) != 0) return {};
  return printable(text.data());
}

}  // namespace

Result<std::vector<std::string>> addresses_of(const std::string& host) {
  const auto records = look_up_records(host, 0);
  if (!records) return records.error();
  std::vector<std::string> addresses;
  for (const addrinfo* record = records->get(); record != nullptr; record = record->ai_next) {
    addresses.push_back(spell_socket_address(*record->ai_addr, NI_NUMERICHOST));
  }
  return addresses;
}

std::string name_of_address(const std::string& address) {
  const auto records = look_up_records(address, AI_NUMERICHOST);
  return records ? spell_socket_address(*(*records)->ai_addr, NI_NAMEREQD) : std::string{};
}

std::vector<std::string> interface_addresses() {
  ifaddrs* first = nullptr;
  if (::getifaddrs(&first) != 0) return {};
  const std::unique_ptr<ifaddrs, decltype(&::freeifaddrs)> owner{first, &::freeifaddrs};
  std::vector<std::string> addresses;
  for (const ifaddrs* entry = first; entry != nullptr; entry = entry->ifa_next) {
    const sockaddr* address = entry->ifa_addr;
    if (address != nullptr && (address->sa_family == AF_INET || address->sa_family == AF_INET6)) {
      addresses.push_back(spell_socket_address(*address, NI_NUMERICHOST));
    }
  }
  return addresses;
}

Result<MemberList> members_in_dns(const std::string& name, std::uint16_t mesh_port) {
  const auto addresses = addresses_of(name);
  if (!addresses) return addresses.error();
  MemberList members;
  for (const std::string& address : *addresses) members.push_back({address, address, mesh_port});
  return members;
}

}  // namespace rdmawatch
