// What is no fault, folded to a line each; and the daemon's own troubles.
import { facts, fold, html, icon } from "./dom.js";
import { findingCard } from "./findings.js";
import { gpuDirectDetails } from "./signals.js";
import { capitalised, clock, counted, dotted, portName } from "./words.js";

const line = (key, title, remark, body) =>
  fold(key, "row info", [icon("info"), html("strong", {}, title), html("span", { class: "aside" }, remark)], body);

const distinct = (words) => [...new Set(words)].join(", ");

function infoLine(status) {
  const findings = status.findings.filter((finding) => finding.severity === "info");
  return findings.length > 0 &&
    line("info", counted(findings.length, "info finding"), distinct(findings.map((finding) => finding.code)),
      findings.map((finding) => findingCard(status, finding)));
}

function maintenanceLine({ maintenance, time }) {
  const subject = (work) => (!work.device ? "This node" : work.whole_device ? work.device : portName(work));
  return maintenance?.length > 0 &&
    line("maintenance", "In maintenance", distinct(maintenance.map(subject)),
      facts(...maintenance.map((work) => [subject(work), dotted(`until ${clock(work.until, time)}`, work.reason)])));
}

const gpuLine = ({ gpudirect }) =>
  gpudirect && line("gpudirect", "GPUDirect", counted(gpudirect.gpus.length, "GPU"), gpuDirectDetails(gpudirect));

// Devices with one reason share a line.
function gapsLine({ signal_gaps: gaps = [] }) {
  const alike = (gap) => gaps.filter((each) => each.signal === gap.signal && each.reason === gap.reason);
  const pairs = gaps.filter((gap) => alike(gap)[0] === gap).map((gap) =>
    [capitalised(gap.signal), dotted(gap.reason, distinct(alike(gap).map((each) => each.device)))]);
  return gaps.length > 0 &&
    line("gaps", "Signals that are not read", distinct(pairs.map(([signal]) => signal)), facts(...pairs));
}

function notices(status) {
  const failures = status.collectors.filter((collector) => !collector.succeeded).map(
    ({ collector, device, error }) => `Collector ${collector}${device ? ` of ${device}` : ""}: ${error ?? "failed"}`);
  return [...status.notices, ...failures].map((text) => html("p", { class: "notice warning" }, icon("warning"), text));
}

export function notesView(status) {
  const lines = [...notices(status), maintenanceLine(status), infoLine(status), gpuLine(status), gapsLine(status)];
  return lines.some(Boolean) && html("div", { class: "card notes" }, lines);
}
