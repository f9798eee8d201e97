// What is wrong, what that rests on and what to do.
import { badge, bullets, facts, heading, html, prose } from "./dom.js";
import { culpritLink, nodeLink, runbookLink } from "./links.js";
import { age, capitalised, jobNames, portName } from "./words.js";

const SCOPES = { node: "this node", peer: "a peer", fabric: "fabric, or not known" };

const part = (kind, title, content) => content && html("div", { class: kind }, html("h4", {}, title), content);

// For a finding of this node and for a cause in the fleet. `answer` is the document that holds it.
export const faultCard = (answer, fault, key, pairs) =>
  html("article", { class: `card finding ${fault.severity}`, "data-key": key },
    html("div", { class: "title" },
      badge(fault.severity, capitalised(fault.severity)),
      html("time", { datetime: fault.since }, `for ${age(answer, fault.since)}`),
      runbookLink(fault.code)),
    html("h3", {}, prose(fault.summary)),
    facts(...pairs),
    html("div", { class: "columns" },
      // Advice speaks of "this node", which in the fleet is the one that told of the cause.
      part("advice", fault.told_by ? `What to do on ${fault.told_by}` : "What to do",
        fault.advice && html("p", {}, prose(fault.advice))),
      part("evidence", "Evidence", bullets(fault.evidence ?? []))));

export const findingCard = (status, finding) =>
  faultCard(status, finding, [finding.code, portName(finding), finding.peer].join(" "), [
    ["At fault", finding.culprit ? [culpritLink(status, finding), ` (${SCOPES[finding.scope]})`] : SCOPES[finding.scope]],
    ["Switch", finding.switch],
    ["Port", portName(finding)],
    ["Peer", finding.peer !== finding.culprit && nodeLink(status, finding.peer)],
    ["Direction", finding.direction],
    ["Jobs", jobNames(finding.jobs)],
  ]);

// Those that are only info are among the notes.
export function findingsView(status) {
  const faults = status.findings.filter((finding) => finding.severity !== "info");
  return faults.length > 0 && [heading("Findings"), faults.map((finding) => findingCard(status, finding))];
}
