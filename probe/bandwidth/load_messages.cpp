#include "probe/bandwidth/load_messages.h"

#include <array>

#include "mesh/questions/inquiry.h"

namespace rdmawatch {
namespace {

// Far above any link, and small enough for every conversion.
constexpr double kHighestBitRate = 1e15;
// Finding the rails compares every port of a node with every other.
constexpr std::size_t kMostOfferedPorts = 256;

std::optional<double> get_bit_rate(const Json& json, const char* key) {
  std::optional<double> rate;
  if (get(json, key, rate) && (*rate < 0 || *rate > kHighestBitRate))
    throw JsonError{"is no rate", std::string(".") + key};
  return rate;
}

// A type of its own, so that this form binds no other part.
struct LoadEndpoint : Endpoint {};

void to_json(Json& json, const LoadEndpoint& endpoint) {
  JSON_PUT(json, endpoint, queue_pair, packet_sequence, lid, needs_grh, mtu, slot_address, slot_key);
  put(json, "gid", endpoint.gid.text());
}

void from_json(const Json& json, LoadEndpoint& endpoint) {
  JSON_REQUIRE(json, endpoint, queue_pair, packet_sequence, lid, needs_grh, mtu, slot_address, slot_key);
  const auto gid = Gid::parse(get_or(json, "gid", std::string()));
  if (!gid) throw JsonError{"is no GID", ".gid"};
  endpoint.gid = *gid;
}

void put_endpoints(Json& json, const std::vector<Endpoint>& endpoints) {
  for (const Endpoint& each : endpoints) json["endpoints"].push_back(LoadEndpoint{each});
}

std::vector<Endpoint> get_endpoints(const Json& json) {
  const auto endpoints = get_or(json, "endpoints", std::vector<LoadEndpoint>());
  return {endpoints.begin(), endpoints.end()};
}

}  // namespace

std::string_view name_of(LoadStep step) {
  constexpr std::array<std::string_view, 6> kNames{"ports", "open", "connect", "write", "close", "hold"};
  return kNames[static_cast<std::size_t>(step)];
}

void to_json(Json& json, const LoadQuestion& question) {
  JSON_PUT(json, question, step, test, force, port, gid_index, partition);
  put_endpoints(json, question.endpoints);
}

void from_json(const Json& json, LoadQuestion& question) {
  using enum LoadStep;
  const auto step = get_enum(json, "step", {Ports, Open, Connect, Write, Close, Hold});
  if (!step) throw JsonError{"is not one that this release knows", ".step"};
  question.step = *step;
  JSON_REQUIRE(json, question, test);
  JSON_GET(json, question, force, port, gid_index, partition);
  question.endpoints = get_endpoints(json);
}

void to_json(Json& json, const OfferedPort& offer) {
  put_facts(json, {offer.facts});
  JSON_PUT(json, offer, refusal);
  JSON_PUT(json, offer.limits, software, line, pcie);
}

void from_json(const Json& json, OfferedPort& offer) {
  JSON_REQUIRE(json, offer, refusal);
  const NodeFacts facts = get_facts(json);
  if (facts.size() != 1) throw JsonError{"is not of one port", ".pong"};
  offer.facts = facts.front();
  offer.limits = {get_or(json, "software", false), get_bit_rate(json, "line"), get_bit_rate(json, "pcie")};
}

void to_json(Json& json, const LoadAnswer& answer) {
  JSON_PUT(json, answer, ports, failure);
  put_endpoints(json, answer.endpoints);
  if (!answer.figures) return;
  put(json, "bits_per_second", answer.figures->bits_per_second);
  JSON_PUT(json, answer.figures->latency, round_trip, by_adapter_clock, on_host, clock_kilohertz);
}

void from_json(const Json& json, LoadAnswer& answer) {
  JSON_GET(json, answer, ports, failure);
  if (answer.ports.size() > kMostOfferedPorts) throw JsonError{"has too many entries", ".ports"};
  answer.endpoints = get_endpoints(json);
  const auto rate = get_bit_rate(json, "bits_per_second");
  if (!rate) return;
  answer.figures = LoadFigures{.bits_per_second = *rate};
  JSON_REQUIRE(json, answer.figures->latency, round_trip, by_adapter_clock);
  JSON_GET(json, answer.figures->latency, on_host, clock_kilohertz);
}

}  // namespace rdmawatch
