// What this node saw in the last day, and when it could not have seen a fault.
import { aside, badge, bullets, facts, fold, html, prose, svg } from "./dom.js";
import { culpritLink, runbookLink } from "./links.js";
import { Panel } from "./panel.js";
import { capitalised, clock, duration, jobNames, portName } from "./words.js";

const DAY_MS = 86400e3;
const SHORTEST_GAP_MS = 1000;
const SHOWN = 6;
const SEVERITIES = ["info", "warning", "critical"];
const GAPS = {
  unwatched: ["Not watched", "rdmawatch did not read the ports, so nothing is known."],
  untested: ["Not tested", "The ports were read, but the heartbeat did not test each of them."],
};

// The parts of `span` that none of `spans` covers. They are in the order of their starts.
function uncovered(span, spans) {
  const gaps = [];
  let from = span.from;
  for (const each of [...spans, { from: span.to, to: span.to }]) {
    const to = Math.min(each.from, span.to);
    if (to - from >= SHORTEST_GAP_MS) gaps.push({ from, to });
    from = Math.max(from, each.to);
  }
  return gaps;
}

function strip(whole, gaps, happenings) {
  const share = (time) => (100 * (Math.max(time, whole.from) - whole.from)) / Math.max(1, whole.to - whole.from);
  const bar = (kind, span, y, height) => {
    const width = Math.max(0.4, share(span.to) - share(span.from)); // a moment stays visible
    return svg("rect", { class: kind, x: `${Math.min(share(span.from), 100 - width)}%`, width: `${width}%`, y, height });
  };
  const rank = (entry) => SEVERITIES.indexOf(entry.severity) + 1;
  return html("div", { class: "strip" },
    svg("svg", { height: 36, "aria-hidden": "true" },
      [...happenings].sort((left, right) => rank(left) - rank(right))
        .map((entry) => bar(`mark ${entry.severity}`, entry, 24 - 8 * rank(entry), 8 * rank(entry))),
      bar("tested", whole, 27, 9),
      gaps.map((gap) => bar(gap.kind, gap, 27, 9))),
    html("div", { class: "axis aside" },
      html("span", {}, clock(whole.from, whole.to)),
      html("span", {}, clock(whole.to))),
    html("div", { class: "legend aside" },
      [
        ["tested", "Tested"],
        ...Object.entries(GAPS).map(([kind, [name]]) => [kind, name]),
        ...SEVERITIES.map((severity) => [`mark ${severity}`, capitalised(severity)]),
      ].map(([kind, name]) =>
        html("span", {},
          svg("svg", { width: 18, height: 9 }, svg("rect", { class: kind, width: 18, height: 9 })), name))));
}

function outcomeOf(entry) {
  const length = duration((entry.to - entry.from) / 1000);
  if (entry.count > 1) return `${entry.count} times in ${length}${entry.state === "ongoing" ? ", ongoing" : ""}`;
  if (entry.kind === "event") return "";
  return { ongoing: "ongoing", ended: `ended after ${length}` }[entry.state] ?? `for ${length}, end unknown`;
}

const cells = (span, now, label, text, outcome) => [
  html("time", {}, clock(span.from, now)), html("div", {}, label), html("p", {}, text), aside(outcome),
];

function entryRow(status, entry, now) {
  const text = entry.kind === "event"
    ? `${portName(entry) ?? status.node} ${entry.summary.replace(/,$/, "")}.`
    : entry.summary;
  return fold(String(entry.id), "row",
    cells(entry, now, badge(entry.severity, capitalised(entry.severity)), prose(text), outcomeOf(entry)),
    facts(
      ["Last seen", entry.to > entry.from && clock(entry.to, now)],
      ["At fault", culpritLink(status, entry)],
      ["Switch", entry.switch],
      ["Jobs", jobNames(entry.jobs)],
      ...(entry.counters ?? []).map(({ name, before, during }) => [name, `+${during}, and +${before} in the minute before`])),
    bullets(entry.evidence ?? []),
    entry.kind === "finding" && entry.code !== "findings_omitted" && runbookLink(entry.code));
}

const gapRow = (gap, now) =>
  html("div", { class: "gap" },
    cells(gap, now, badge("unknown", GAPS[gap.kind][0]), GAPS[gap.kind][1], `for ${duration((gap.to - gap.from) / 1000)}`));

function timelineView(status, history) {
  const now = Date.parse(history.time);
  const entries = history.entries.map((entry) => ({ ...entry, from: Date.parse(entry.start), to: Date.parse(entry.end) }));
  const watches = (code) => entries.filter((entry) => entry.kind === "watch" && entry.code === code);
  const happenings = entries.filter((entry) => entry.kind !== "watch");
  // It ends with the latest reading, and a young history is stretched over the whole width.
  const whole = {
    from: Math.max(now - DAY_MS, Math.min(now, ...entries.map((entry) => entry.from))),
    to: watches("ports").find((watch) => watch.state === "ongoing")?.to ?? now,
  };
  const gaps = [
    ...uncovered(whole, watches("ports")).map((gap) => ({ ...gap, kind: "unwatched" })),
    ...watches("ports")
      .flatMap((watch) => uncovered({ from: Math.max(watch.from, whole.from), to: watch.to }, watches("mesh")))
      .map((gap) => ({ ...gap, kind: "untested" })),
  ];
  const newestFirst = [...happenings, ...gaps].sort((left, right) => right.from - left.from);
  const first = newestFirst.filter((each) => each.kind !== "finding" || each.severity !== "info").slice(0, SHOWN);
  const rest = newestFirst.filter((each) => !first.includes(each));
  const row = (each) => (each.kind in GAPS ? gapRow(each, now) : entryRow(status, each, now));
  const limit = history.complete_since
    ? `Entries that ended before ${clock(history.complete_since, now)} may be missing.`
    : whole.from > now - DAY_MS && `Nothing is recorded before ${clock(whole.from, now)}.`;
  return html("div", { class: "card timeline" },
    strip(whole, gaps, happenings),
    first.map(row),
    rest.length > 0 && fold("rest", "more", `${rest.length} more, earlier or only info`, rest.map(row)),
    html("p", { class: "aside" }, happenings.length === 0 && "No finding and no event. ", limit));
}

export const timelinePanel = new Panel({
  id: "timeline", title: "History", path: "api/v1/history?since=24h", everyMs: 15000,
  view: timelineView, remark: () => "Up to 24 hours, the newest first",
});
