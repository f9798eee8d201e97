#include "mesh/members/find_self.h"

#include <algorithm>
#include <string_view>

#include "mesh/members/host_list.h"
#include "model/text.h"

namespace rdmawatch {
namespace {

constexpr std::size_t kMaxSelfLookups = 256;

std::string_view short_host(std::string_view host) { return host.substr(0, host.find('.')); }

bool is_own_address(const NodeIdentity& identity, const std::string& address) {
  return std::find(identity.addresses.begin(), identity.addresses.end(), address) != identity.addresses.end();
}

// "gpu1" may be "gpu1.a.example", but that is not "gpu1.b.example", and "10" is not "10.0.0.1".
bool is_short_and_long_form(const std::string& left, const std::string& right) {
  return (short_host(left) == right || left == short_host(right)) && !canonical_address(left) &&
         !canonical_address(right);
}

std::optional<std::string> find_by_host_name(const MemberList& members, const std::string& name,
                                             std::uint16_t port) {
  const std::string host = ascii_lowercase(name);
  std::vector<const Member*> other_forms;
  for (const Member& member : members) {
    if (member.port != port) continue;
    if (member.host == host) return member.name;
    if (is_short_and_long_form(member.host, host)) other_forms.push_back(&member);
  }
  return other_forms.size() == 1 ? std::optional{other_forms.front()->name} : std::nullopt;
}

}  // namespace

std::optional<std::string> find_self(const MemberList& members, const NodeIdentity& identity) {
  for (const Member& member : members) {
    if (member.name == identity.node_name) return member.name;
  }
  if (auto name = find_by_host_name(members, identity.node_name, identity.port)) return name;
  if (auto name = find_by_host_name(members, identity.host_name, identity.port)) return name;
  for (const Member& member : members) {
    if (member.port == identity.port && is_own_address(identity, member.host)) return member.name;
  }
  return std::nullopt;
}

std::optional<std::string> find_self_by_lookup(const MemberList& members, const NodeIdentity& identity,
                                               const NameService& names) {
  std::vector<const Member*> candidates;
  for (const Member& member : members) {
    if (member.port == identity.port && !canonical_address(member.host)) candidates.push_back(&member);
  }
  // Aliases are often the host name with something added, as "gpu1-mgmt" is.
  std::vector<std::string> stems{ascii_lowercase(short_host(identity.host_name))};
  if (candidates.size() > kMaxSelfLookups) {
    for (const std::string& address : identity.addresses) {
      const std::string name = ascii_lowercase(short_host(names.name_of(address)));
      if (!name.empty()) stems.push_back(name);
    }
  }
  std::partition(candidates.begin(), candidates.end(), [&stems](const Member* member) {
    return std::any_of(stems.begin(), stems.end(), [member](const std::string& stem) {
      const std::size_t start = member->host.find(stem);
      // "gpu1" is not the stem of "gpu17".
      return start != std::string::npos &&
             member->host.find_first_of("0123456789", start + stem.size()) != start + stem.size();
    });
  });
  candidates.resize(std::min(candidates.size(), kMaxSelfLookups));

  for (const Member* member : candidates) {
    for (const std::string& address : names.addresses_of(member->host)) {
      if (is_own_address(identity, address)) return member->name;
    }
  }
  return std::nullopt;
}

}  // namespace rdmawatch
