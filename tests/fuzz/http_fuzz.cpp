#include <algorithm>
#include <string>

#include "exporters/node_condition.h"
#include "mesh/members/endpoint_slices.h"
#include "model/text.h"
#include "net/http/answer_reader.h"
#include "net/http/server.h"
#include "targets.h"

namespace rdmawatch::fuzz {
namespace {

void read_as_request(std::string_view input) {
  const auto length = http_head_length(input);
  if (!length) return;
  require(http_head_length(input, *length - 1) == length, "a head ends at one place, however it arrives");
  const auto request = parse_request(input.substr(0, *length));
  if (!request) return require_printable(request.error().message);
  require(request->path.find('?') == std::string::npos, "a path has no query");
  require(query_value(request->query, "since").size() <= request->query.size(), "decoding adds nothing");
  if (const auto sent = parse_basic_authorization(request->authorization)) {
    const auto again = parse_basic_authorization(basic_authorization(*sent));
    require(again && again->user == sent->user && again->password == sent->password,
            "credentials survive encoding and decoding");
  }
}

void read_as_answer(std::string_view input, std::size_t piece, const HttpCall& call) {
  HttpAnswerReader reader(call);
  for (std::size_t at = 0; at < input.size() && !reader.done(); at += piece) {
    if (const Status read = reader.add(input.substr(at, piece)); !read)
      return require_printable(read.error().message);
  }
  if (!reader.done() && !reader.end()) return;
  require(reader.take_answer().body.size() <= call.max_answer_bytes, "an answer stays within its limit");
}

// Each line is a list of EndpointSlices, an event of their watch, or a Node.
void read_as_kubernetes(std::string_view input) {
  ServiceMembers service;
  Instant now;
  for (const std::string_view line : split(input, '\n')) {
    if (!line.starts_with('{')) continue;
    const auto update = parse_slice_update(line);
    update ? service.apply(*update, now += 1min) : require_printable(update.error().message);
    MemberList listed = service.members(19684, now);
    for (const Member& member : listed) require_printable(member.name + member.host);
    std::ranges::sort(listed, {}, &Member::name);
    require(std::ranges::adjacent_find(listed, {}, &Member::name) == listed.end(), "a node is listed once");

    const auto json = parse_json(line);
    const auto node = json ? read_json<KubernetesNode>(*json, "node") : json.error();
    if (!node) continue;
    for (const auto& [label, value] : node->labels) require_printable(value);
    if (node->condition) require_printable(node->condition->reason + node->condition->message);
  }
}

}  // namespace

void http(std::string_view input) {
  constexpr std::size_t kLongestAnswer = 512;
  read_as_request(input);
  read_as_answer(input, input.size(), {.max_answer_bytes = kLongestAnswer});
  const auto take_lines = [](std::string& body) {
    body.erase(0, body.rfind('\n') + 1);
    return true;
  };
  read_as_answer(input, 7, {.max_answer_bytes = kLongestAnswer, .take_part = take_lines});
  read_as_kubernetes(input);

  const std::string text(input);
  if (const auto url = HttpUrl::parse(text)) {
    require_printable(url->authority + url->target);
    require(!url->host.empty() && url->port != 0, "a URL has a host and a port");
  }
  if (const auto address = parse_listen_address(text); !address) require_printable(address.error().message);
}

}  // namespace rdmawatch::fuzz
