// Each line of the input is what one node answers, whatever it is asked.
#include <algorithm>
#include <string>
#include <vector>

#include "cli/daemon_status.h"
#include "cli/history_output.h"
#include "cli/status_text.h"
#include "diagnosis/fleet/fleet_view.h"
#include "diagnosis/fleet/rails.h"
#include "mesh/protocol/limits.h"
#include "model/text.h"
#include "probe/bandwidth/bandwidth_report.h"
#include "probe/bandwidth/load_messages.h"
#include "probe/reach/rounds.h"
#include "targets.h"

namespace rdmawatch::fuzz {
namespace {

using Answers = std::vector<NodeAnswer>;

template <typename Message>
void require_reads_again(const Json& json) {
  const auto message = read_json<Message>(json, "message");
  if (!message) return require_printable(message.error().message);
  const auto written = parse_json(json_text(*message));
  require(written && read_json<Message>(*written, "message"), "what is written reads again");
}

void read_as_messages(const Json& json) {
  require_reads_again<Membership>(json);
  require_reads_again<Questions>(json);
  require_reads_again<NodeAnswer>(json);
  require_reads_again<TimelineQuery>(json);
  require_reads_again<LoadQuestion>(json);
  require_reads_again<LoadAnswer>(json);
  require_reads_again<ReachPorts>(json);
  if (const auto reach = read_json<ReachAnswer>(json, "answer"))
    require(reach->peers.size() <= kMostReachPeers, "an answer has no more peers than a question");
  if (const auto load = read_json<LoadAnswer>(json, "answer"))
    require(load->ports.size() <= 256, "a node's ports are limited");
}

void join_summaries(const Answers& answers) {
  std::vector<NodeSummary> nodes;
  for (const NodeAnswer& answer : answers) {
    const auto summary = read_json<NodeSummary>(answer.json, "answer");
    nodes.push_back(summary ? *summary : NodeSummary{.unanswered = summary.error().message});
    nodes.back().node = answer.node;
  }
  const FleetView view = view_fleet(nodes);
  require(view.standings.size() == nodes.size(), "each node has a standing");
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    require_printable(view.standings[index].reason);
    require(nodes[index].reached || view.standings[index].health != NodeHealth::Healthy,
            "a node that gave no answer is not healthy");
  }
  for (const FleetCause& cause : view.causes) {
    require(std::ranges::includes(cause.affected, cause.culprits), "a culprit is among the affected");
    require_printable(cause.finding.summary + cause.finding.advice);
  }
  std::size_t ports = 0;
  for (const NodeSummary& node : nodes) ports += node.ports.size();
  for (const FleetRail& rail : find_rails(nodes)) ports -= rail.ports.size();
  require(ports == 0, "each port is on one rail");
}

void join_timelines(const Answers& answers) {
  std::vector<NodeTimeline> nodes;
  for (const NodeAnswer& answer : answers) {
    if (const auto timeline = read_json<Timeline>(answer.json, "answer"))
      nodes.push_back({answer.node, *timeline});
  }
  if (nodes.empty()) return;
  const WallTime now{1'800'000'000s};
  require_printable_lines(history_listing(nodes, {now - 24h, now}, true, Terminal(false, 80)));
  require(history_document(nodes, {now - 24h, now}).is_object(), "a history is a JSON object");
}

void join_test_results(const Answers& answers) {
  const auto ask = [&answers](const Questions& questions,
                              const std::string& /*progress*/) -> Result<Answers> {
    Answers given;
    for (const NodeQuestion& question : questions.nodes)
      given.push_back(*std::ranges::find(answers, question.node, &NodeAnswer::node));
    return given;
  };
  std::vector<std::string> nodes;
  for (const NodeAnswer& answer : answers) nodes.push_back(answer.node);
  TestResult result = result_of(*test_reachability(nodes, ask));
  add_bandwidth(result, *test_bandwidth(nodes, false, {ask, [](const Questions& /*held*/) {}}));
  require_printable_lines(test_text(result, Terminal(false, 80)));
  require(Json::accept(test_json(result)), "the result is JSON");
  require(test_html(result).find("<script") == std::string::npos, "text stays text in HTML");
  const bool all_answered = std::ranges::all_of(
      result.reach.nodes(), [](const ReachNode& node) { return node.answer == AnswerOutcome::Answered; });
  require(all_answered || verdict_of(result).exit_code != 0, "a silent node rules out OK");
}

}  // namespace

void members(std::string_view input) {
  constexpr std::size_t kMostNodes = 8;
  Answers answers;
  for (const std::string_view line : split(trim(input), '\n')) {
    if (answers.size() == kMostNodes) break;
    answers.push_back(answer_from("gpu" + std::to_string(answers.size() + 1), {.json = std::string(line)}));
    read_as_messages(answers.back().json);
  }
  if (answers.empty()) return;
  join_summaries(answers);
  join_timelines(answers);
  join_test_results(answers);
  if (const auto status = parse_daemon_status(input))
    require_printable_lines(status_text(*status, Terminal(false, 80), FindingsPlace::Last));
}

}  // namespace rdmawatch::fuzz
