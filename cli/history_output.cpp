#include "cli/history_output.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "exporters/report_json.h"
#include "history/typed_time.h"
#include "mesh/members/node_names.h"
#include "model/catalogue.h"
#include "model/text.h"
#include "model/version.h"

namespace rdmawatch {
namespace {

constexpr std::size_t kMostGapSentences = 8;
constexpr std::size_t kMostGapsInSentence = 3;

std::string named_nodes(const std::set<std::string>& nodes) {
  constexpr std::size_t kLongestHostList = 80;
  if (nodes.size() <= 3) return list_in_words(in_natural_order(nodes));
  return fmt::format("{} nodes ({})", nodes.size(), hosts_in_words(nodes, kLongestHostList));
}

std::set<std::string> nodes_of(const std::vector<Sighting>& sightings) {
  std::set<std::string> nodes;
  for (const Sighting& sighting : sightings) nodes.insert(*sighting.node);
  return nodes;
}

std::string with_port_name(const std::string& node, const std::string& port) {
  return port.empty() ? node : node + " " + port;
}
std::string own_port_of(const TimelineEntry& entry) {
  return entry.port ? port_name(entry.device, *entry.port) : entry.device;
}

struct IncidentSubject {
  std::string words;
  bool plural = false;
};

IncidentSubject subject_of(const Incident& incident) {
  const TimelineEntry& first = incident.first();
  if (is_testimony(first)) return {with_port_name(first.peer, first.peer_port)};
  std::set<std::string> ports;
  std::set<std::string> paths;
  for (const auto& [node, entry] : incident.sightings) {
    ports.insert(own_port_of(*entry));
    if (entry->peer.empty()) continue;
    const std::string near = with_port_name(*node, own_port_of(*entry));
    const std::string far = with_port_name(entry->peer, entry->peer_port);
    paths.insert(natural_less(near, far) ? near + " and " + far : far + " and " + near);
  }
  const std::set<std::string> nodes = nodes_of(incident.sightings);
  if (paths.size() == 1) return {"The path between " + *paths.begin()};
  if (!paths.empty()) return {fmt::format("{} paths of {}", paths.size(), named_nodes(nodes)), true};
  const bool plural = incident.sightings.size() > 1;
  const std::string port_names = list_in_words(in_natural_order(ports));
  if (nodes.size() == 1) return {with_port_name(*nodes.begin(), port_names), plural};
  if (port_names.empty()) return {named_nodes(nodes), true};
  if (ports.size() == 1) return {fmt::format("{} of {}", port_names, named_nodes(nodes)), true};
  return {fmt::format("{} ports of {}", incident.sightings.size(), named_nodes(nodes)), true};
}

std::string predicate_of(const TimelineEntry& entry, bool plural) {
  if (entry.kind == EntryKind::Event) return entry.summary;
  const std::string was = plural ? "were " : "was ";
  const auto code = code_named(entry.code);
  if (code == Code::PortDown) return was + "down";
  if (code == Code::DeviceMissing) return was + "missing";
  if (code == Code::NoSubnetManager) return "had no subnet manager";
  if (code == Code::PathBroken) return was + "broken";
  if (code == Code::PeerAgentDown) return "had no daemon that answered";
  if (entry.code == kFindingsOmitted) return "had too many findings to keep";
  return cuts_off(entry) ? was + "cut off" : "had " + entry.code;
}

std::string span_of(const Incident& incident, WallTime known) {
  const std::string start = local_time(incident.start, known);
  const std::string end = local_time(incident.end, incident.start);
  const std::string length = format_duration(incident.end - incident.start);
  std::uint32_t count = 1;
  for (const Sighting& sighting : incident.sightings) count = std::max(count, sighting.entry->count);
  const bool ongoing = incident.state == EntryState::Ongoing;
  if (count > 1) return fmt::format("{} times between {} and {}", count, start, ongoing ? "now" : end);
  if (incident.first().kind == EntryKind::Event) return "at " + start;
  if (ongoing) return fmt::format("from {} until now ({})", start, length);
  if (incident.state == EntryState::Ended) return fmt::format("from {} to {} ({})", start, end, length);
  return fmt::format("from {} until at least {}, when the daemon stopped", start, end);
}

std::vector<JobName> jobs_of(const std::vector<Sighting>& sightings) {
  std::vector<JobName> jobs;
  std::set<std::string> ids;
  for (const Sighting& sighting : sightings) {
    for (const JobName& job : sighting.entry->jobs) {
      if (ids.insert(job.id).second) jobs.push_back(job);
    }
  }
  return jobs;
}

std::string evidence_lines(const Sighting& sighting, std::size_t indent, const Terminal& terminal) {
  const std::string lead = std::string(indent, ' ') + "  - ";
  std::string text;
  for (const std::string& line : sighting.entry->evidence) text += terminal.wrapped(lead, line);
  for (const auto& [name, before, during] : sighting.entry->counters) {
    text += terminal.wrapped(
        lead, fmt::format("{} of {}: +{} in the minute before, +{} during", name,
                          with_port_name(*sighting.node, own_port_of(*sighting.entry)), before, during));
  }
  return text;
}

bool is_whole(const std::vector<TimeWindow>& gaps, TimeWindow window) {
  return gaps.size() == 1 && gaps.front().since == window.since && gaps.front().until == window.until;
}

std::string gaps_in_words(const std::vector<TimeWindow>& gaps, TimeWindow window, WallTime known) {
  if (is_whole(gaps, window)) return "at that time";
  // A bandwidth test leaves many, one after another.
  std::vector<TimeWindow> joined;
  for (const TimeWindow& gap : gaps) {
    if (joined.empty() || gap.since - joined.back().until > 10s) joined.push_back(gap);
    joined.back().until = gap.until;
  }
  std::vector<std::string> words;
  for (const auto& [since, until] : joined) {
    if (since == window.since) {
      words.push_back("before " + local_time(until, known));
    } else if (until == window.until) {
      words.push_back("after " + local_time(since, known));
    } else {
      words.push_back(fmt::format("from {} to {}", local_time(since, known), local_time(until, since)));
    }
  }
  return list_in_words(words, kMostGapsInSentence);
}

// What keeps a node from being called well. Empty if nothing does.
std::string doubt_about(const NodeTimeline& node, TimeWindow window, WallTime known) {
  if (node.too_old) return "too old to keep a history";
  if (!node.timeline) return "no answer (" + node.detail + ")";
  if (node.timeline->time < window.since) return "its clock has not reached that time";
  const auto unread = unwatched(*node.timeline, kPortsWatch, window);
  const auto untested = unwatched(*node.timeline, kMeshWatch, window);
  const auto complete = node.timeline->complete_since;
  std::string doubt;
  if (!unread.empty()) {
    doubt = (complete > window.since ? "the history is not complete " : "no daemon watched ") +
            gaps_in_words(unread, window, known);
  }
  const auto length = [](const std::vector<TimeWindow>& gaps) {
    Duration sum{};
    for (const TimeWindow& gap : gaps) sum += gap.until - gap.since;
    return sum;
  };
  if (!untested.empty() && (unread.empty() || length(untested) - length(unread) > 1s)) {
    doubt += (doubt.empty() ? "" : "; ") +
             ("the heartbeat did not test every port " + gaps_in_words(untested, window, known));
  }
  return doubt;
}

std::set<std::string> nodes_in_trouble(const std::vector<Incident>& incidents) {
  std::set<std::string> nodes;
  for (const Incident& incident : incidents) {
    if (incident.severity == Severity::Info) continue;
    for (const auto* sightings : {&incident.sightings, &incident.witnesses}) {
      for (const auto& [node, entry] : *sightings) nodes.insert({*node, entry->peer});
    }
  }
  return nodes;
}

Json windows_json(const std::vector<TimeWindow>& windows) {
  Json list = Json::array();
  for (const TimeWindow& window : windows) JSON_PUT(list.emplace_back(), window, since, until);
  return list;
}

Json incident_json(const Incident& incident) {
  const TimelineEntry& first = incident.first();
  Json object{{"sentence", incident_sentence(incident, {})}};
  JSON_PUT(object, incident, start, end, state, severity);
  JSON_PUT(object, first, kind, code);
  put_unless_empty(object, "culprit", first.culprit);
  put_unless_empty(object, "switch", first.switch_name);
  const bool by_witnesses = is_testimony(first);
  object["nodes"] = by_witnesses ? std::vector{first.peer} : in_natural_order(nodes_of(incident.sightings));
  object["witnesses"] = in_natural_order(nodes_of(incident.witnesses));
  object["jobs"] = by_witnesses ? std::vector<JobName>() : jobs_of(incident.sightings);
  return object;
}

}  // namespace

std::string incident_sentence(const Incident& incident, WallTime known) {
  const auto [subject, plural] = subject_of(incident);
  const TimelineEntry& first = incident.first();
  return fmt::format("{}{} {} {}.", subject,
                     first.switch_name.empty() ? "" : ", on switch " + first.switch_name + ",",
                     predicate_of(first, plural), span_of(incident, known));
}

std::string incident_details(const Incident& incident, bool with_evidence, std::size_t indent,
                             const Terminal& terminal) {
  const TimelineEntry& first = incident.first();
  std::string text;
  if (first.kind == EntryKind::Finding) {
    const bool says_where = incident.sightings.size() == 1 || is_testimony(first);
    text = terminal.paragraph(
        fmt::format("{}{}: {}", first.code, says_where ? "" : ", as on " + *incident.sightings.front().node,
                    first.summary),
        indent);
  }
  if (with_evidence) text += evidence_lines(incident.sightings.front(), indent, terminal);
  if (!incident.witnesses.empty())
    text += terminal.paragraph("Seen by " + named_nodes(nodes_of(incident.witnesses)) + ".", indent);
  if (const auto jobs = jobs_of(incident.sightings); !jobs.empty()) {
    text += terminal.paragraph(
        fmt::format("On the {}: {}.", is_testimony(first) ? "witnesses' ports" : "port", jobs_in_words(jobs)),
        indent);
  }
  return text;
}

std::vector<std::string> coverage_sentences(const std::vector<NodeTimeline>& nodes,
                                            const std::vector<Incident>& incidents, TimeWindow window,
                                            WallTime known) {
  const std::set<std::string> troubled = nodes_in_trouble(incidents);
  std::set<std::string> well;
  std::map<std::string, std::set<std::string>> doubts;
  std::set<std::string> wrong_clocks;
  Duration worst_clock{};
  for (const NodeTimeline& node : nodes) {
    if (const std::string doubt = doubt_about(node, window, known); !doubt.empty()) {
      doubts[doubt].insert(node.node);
    } else if (!troubled.contains(node.node)) {
      well.insert(node.node);
    }
    if (!node.clock_ahead) continue;
    wrong_clocks.insert(node.node);
    worst_clock = std::max(worst_clock, std::chrono::abs(*node.clock_ahead));
  }
  std::vector<std::string> sentences;
  if (!well.empty()) sentences.push_back("The mesh saw nothing wrong on " + named_nodes(well) + ".");
  std::vector<std::pair<std::string, std::set<std::string>>> ordered(doubts.begin(), doubts.end());
  std::ranges::sort(ordered, {},
                    [](const auto& doubt) { return std::pair(-std::ssize(doubt.second), doubt.first); });
  std::set<std::string> rest;
  for (std::size_t index = 0; index < ordered.size(); ++index) {
    auto& [doubt, affected] = ordered[index];
    if (index < kMostGapSentences)
      sentences.push_back(fmt::format("Unknown on {}: {}.", named_nodes(affected), doubt));
    if (index >= kMostGapSentences) rest.merge(affected);
  }
  if (!rest.empty())
    sentences.push_back("Unknown, at least in part, on " + named_nodes(rest) + ": --json says why.");
  if (!wrong_clocks.empty()) {
    sentences.push_back(
        fmt::format("The clock of {} differs from this one by up to {}, and so may the times.",
                    named_nodes(wrong_clocks), format_duration(worst_clock)));
  }
  return sentences;
}

std::string history_listing(const std::vector<NodeTimeline>& nodes, TimeWindow window, bool with_evidence,
                            const Terminal& terminal) {
  constexpr std::size_t kIndent = 10;
  std::set<std::string> asked;
  for (const NodeTimeline& node : nodes) asked.insert(node.node);
  std::string text =
      terminal.paragraph(fmt::format("{}, from {} to {} {}", named_nodes(asked), local_time(window.since),
                                     local_time(window.until, window.since), local_zone(window.until))) +
      "\n";
  const std::vector<Incident> incidents = merge_incidents(nodes);
  const WallTime known = local_date(window.since) == local_date(window.until) ? window.since : WallTime();
  bool any = false;
  for (const Incident& incident : incidents) {
    // Remarks that were there all along say nothing of this time.
    if (incident.severity == Severity::Info && incident.start < window.since && !with_evidence) continue;
    const std::string label(name_of(incident.severity));
    text +=
        terminal.paint(tone_of(incident.severity), label) +
        terminal.wrapped(std::string(kIndent, ' '), incident_sentence(incident, known)).substr(label.size()) +
        incident_details(incident, with_evidence, kIndent, terminal);
    any = true;
  }
  text += any ? "\n" : "Nothing was recorded.\n";
  for (const std::string& sentence : coverage_sentences(nodes, incidents, window, known))
    text += terminal.paragraph(sentence);
  return text;
}

Json history_document(const std::vector<NodeTimeline>& nodes, TimeWindow window) {
  Json document{
      {"schema", 1}, {"version", version()}, {"incidents", Json::array()}, {"nodes", Json::array()}};
  JSON_PUT(document, window, since, until);
  for (const Incident& incident : merge_incidents(nodes))
    document["incidents"].push_back(incident_json(incident));
  for (const NodeTimeline& node : nodes) {
    const char* failure = node.too_old ? "too_old" : "unknown";
    Json& object = document["nodes"].emplace_back(
        Json{{"node", node.node}, {"outcome", node.timeline ? "answered" : failure}});
    put_unless_empty(object, "detail", node.detail);
    put(object, "clock_ahead_seconds", node.clock_ahead);
    if (!node.timeline) continue;
    JSON_PUT(object, *node.timeline, complete_since, entries);
    object["unwatched"] = windows_json(unwatched(*node.timeline, kPortsWatch, window));
    object["untested"] = windows_json(unwatched(*node.timeline, kMeshWatch, window));
  }
  return document;
}

}  // namespace rdmawatch
