#include "daemon/owner_watch.h"

#include <set>
#include <string>
#include <utility>

namespace rdmawatch {

OwnerWatch::OwnerWatch(EventLoop& loop, CollectOptions options)
    : options_(std::move(options)), workers_(loop) {}

std::vector<QueuePairOwner> OwnerWatch::owners_for(const std::vector<Finding>& findings, Instant now) {
  constexpr Duration kOwnersLifetime = 10s;
  std::set<std::string> devices;
  for (const Finding& finding : findings) {
    if (finding.code == Code::TrafficBlackhole || finding.code == Code::ConnectionStalled) {
      devices.insert(finding.device);
    }
  }
  std::erase_if(owners_, [&devices](const QueuePairOwner& owner) { return !devices.contains(owner.device); });
  if (devices.empty()) next_ask_ = now;
  if (devices.empty() || asking_ || now < next_ask_) return owners_;

  asking_ = true;
  next_ask_ = now + kOwnersLifetime;
  in_background(
      workers_, "owners",
      [options = options_, devices] {
        std::vector<QueuePairOwner> owners;
        for (const std::string& device : devices) {
          for (QueuePairOwner& owner : queue_pair_owners(options, device)) owners.push_back(std::move(owner));
        }
        return owners;
      },
      [this](std::vector<QueuePairOwner> owners) {
        asking_ = false;
        owners_ = std::move(owners);
      });
  return owners_;
}

}  // namespace rdmawatch
