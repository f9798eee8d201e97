#include "daemon/fleet/fleet_cache.h"

#include <algorithm>
#include <exception>
#include <set>
#include <vector>

#include <fmt/format.h>

#include "daemon/fleet/fleet_report.h"
#include "daemon/process_limits.h"
#include "daemon/relayed_inquiry.h"
#include "model/text.h"

namespace rdmawatch {
namespace {

// On a worker, as `rdmawatch fleet` would: joining a thousand answers would make the heartbeat late.
Result<std::string> ask_for_fleet_map(const std::string& relay_socket, const Membership& membership) try {
  std::set<std::string> nodes{membership.self};
  for (const Member& member : *membership.members) nodes.insert(member.name);
  Questions questions{.topic = "status", .patience = kFleetPatience};
  for (const std::string& node : nodes) questions.nodes.push_back({node, {{"rails", true}}});

  const auto relay = SocketAddress::of_path(relay_socket);
  if (!relay) return relay.error();
  PrivateLoop loop;
  std::vector<NodeAnswer> answers;
  const RelayedInquiry inquiry(loop.get(), *relay, questions,
                               [&answers](NodeAnswer answer) { answers.push_back(std::move(answer)); });
  loop.run_until([&] { return answers.size() == nodes.size() || inquiry.failure(); },
                 steady_now() + 2 * kFleetPatience);
  if (answers.size() < nodes.size()) return inquiry.failure().value_or(Error{"asking the fleet timed out"});
  std::ranges::sort(answers, natural_less, &NodeAnswer::node);
  return json_text(FleetReport(answers).json_with_rails());
} catch (const std::exception& failure) {
  return Error{failure.what()};  // Asio has no descriptors for a loop
}

}  // namespace

Result<std::string> FleetCache::document(Instant now, Duration interval) {
  if (!asking_ && (!asked_ || now - *asked_ >= interval)) {
    // What the last viewer saw, perhaps hours ago, must not pass for the present.
    if (now - answered_ > 2 * interval) latest_.reset();
    asked_ = now;
    ask_members();
  }
  if (!latest_) return Error{"rdmawatch is asking the fleet."};
  if (!*latest_) return latest_->error();
  return fmt::format("{{\"age_seconds\":{:.1f},{}\n", to_seconds(now - answered_),
                     std::string_view(**latest_).substr(1));
}

void FleetCache::ask_members() {
  asking_ = true;
  in_background(
      workers_, "fleet",
      [socket = relay_socket_, membership = membership_()] {
        Result<std::string> text = ask_for_fleet_map(socket, membership);
        release_free_memory();
        return text;
      },
      [this](Result<std::string> text) {
        asking_ = false;
        answered_ = steady_now();
        latest_ = std::move(text);
      });
}

}  // namespace rdmawatch
