#include "daemon/self_finder.h"

#include <algorithm>
#include <utility>
#include <vector>

#include <spdlog/spdlog.h>

#include "mesh/members/name_lookup.h"

namespace rdmawatch {
namespace {

// A slow name server holds the list back no longer than this.
constexpr Duration kSelfSearchPatience = 2s;
// An address or a DNS record may come after the daemon has started.
constexpr Duration kFirstSelfRetry = 10s;
constexpr Duration kLastSelfRetry = 1h;

std::optional<std::string> search_for_self(const MemberList& members, NodeIdentity identity,
                                           const std::atomic<bool>& dropped) {
  if (identity.addresses.empty()) identity.addresses = interface_addresses();
  if (auto self = find_self(members, identity)) return self;
  const NameService names{
      .addresses_of =
          [&dropped](const std::string& host) {
            if (dropped) return std::vector<std::string>{};
            auto addresses = addresses_of(host);
            return addresses ? std::move(*addresses) : std::vector<std::string>{};
          },
      .name_of = [&dropped](const std::string& address) { return dropped ? "" : name_of_address(address); }};
  return find_self_by_lookup(members, identity, names);
}

}  // namespace

SelfFinder::SelfFinder(EventLoop& loop, Deliver deliver)
    : deliver_(std::move(deliver)),
      workers_(loop),
      patience_(loop, [this] { hand_on(best_guess()); }),
      retry_(loop, [this] { search(); }) {}

SelfFinder::~SelfFinder() { *search_dropped_ = true; }

void SelfFinder::find(std::shared_ptr<const MemberList> members, NodeIdentity identity) {
  members_ = std::move(members);
  identity_ = std::move(identity);
  delivered_ = false;
  *search_dropped_ = true;
  retry_.cancel();
  retry_wait_ = kFirstSelfRetry;
  if (members_->empty()) return take_outcome(identity_.node_name);
  if (const auto self = find_self(*members_, identity_)) return take_outcome(self);
  patience_.set_no_later_than(steady_now() + kSelfSearchPatience);
  search();
}

void SelfFinder::search() {
  const auto dropped = search_dropped_ = std::make_shared<std::atomic<bool>>();
  in_background(
      workers_, "self",
      [members = members_, identity = identity_, dropped] {
        return search_for_self(*members, identity, *dropped);
      },
      [this, dropped](const std::optional<std::string>& self) {
        if (!*dropped) take_outcome(self);
      });
}

void SelfFinder::take_outcome(const std::optional<std::string>& self) {
  hand_on(self.value_or(best_guess()));
  const bool unlisted = !self && self_ == identity_.node_name;
  if (!unlisted) {
    trouble_.clear();
  } else if (trouble_.empty()) {
    trouble_ = fmt::format(
        "the peer list does not name this node ({}); if it does under another name, set node_name to that",
        identity_.node_name);
    spdlog::warn("{}", trouble_);
  }
  if (self) return;
  retry_.set_after(retry_wait_);
  retry_wait_ = std::min(retry_wait_ * 2, kLastSelfRetry);
}

// A name once found holds through an outage of the name server.
std::string SelfFinder::best_guess() const {
  const bool still_listed = std::any_of(members_->begin(), members_->end(),
                                        [this](const Member& member) { return member.name == self_; });
  return still_listed ? self_ : identity_.node_name;
}

void SelfFinder::hand_on(const std::string& self) {
  patience_.cancel();
  if (delivered_ && self == self_) return;
  delivered_ = true;
  self_ = self;
  deliver_(members_, self_);
}

}  // namespace rdmawatch
