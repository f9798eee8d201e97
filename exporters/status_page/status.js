// Asks the daemon again and again, and shows the answer.
import { ask, understood } from "./api.js";
import { html, show } from "./dom.js";
import { findingsView } from "./findings.js";
import { fleetPanel } from "./fleet.js";
import { meshView } from "./grid.js";
import { notesView } from "./notes.js";
import { portsView } from "./ports.js";
import { timelinePanel } from "./timeline.js";
import { healthView, silenceView } from "./verdict.js";
import { clock } from "./words.js";

const REFRESH_MS = 1000;
const HIDDEN_REFRESH_MS = 10000;

// The time of the reading on the page: by the daemon's clock, and by the browser's when it first came.
let reading;

function showSections(sections, stale) {
  for (const [id, content] of Object.entries(sections)) show(id, content);
  document.getElementById("details").classList.toggle("stale", stale);
  const words = ["#node", "#verdict h2"].map((selector) => document.querySelector(selector).textContent);
  document.title = [...words, "rdmawatch"].filter(Boolean).join(" · ");
}

function showStatus(status, throughput) {
  // All is built before any is shown, so that a strange answer leaves no half page.
  showSections(understood(() => ({
    node: status.node,
    updated: `read at ${clock(status.time)}`,
    version: `rdmawatch ${status.version}`,
    verdict: healthView(status),
    findings: findingsView(status),
    ports: portsView(status, throughput),
    notes: notesView(status),
    mesh: meshView(status),
  })), false);
  if (reading?.time !== status.time) reading = { time: status.time, came: Date.now() };
}

function followPanels(status) {
  timelinePanel.follow(status, JSON.stringify(status.findings.map((each) => [each.code, each.severity, each.since])));
  if (status.page.fleet) fleetPanel.follow(status);
  else fleetPanel.turnOff("Set ", html("code", {}, "status_page: {fleet: true}"), " to see the fleet here.");
}

let nextRefresh;

async function refresh() {
  try {
    const [status, throughput] = await Promise.all([ask("api/v1/status"), ask("api/v1/throughput").catch(() => {})]);
    showStatus(status, throughput?.ports && throughput);
    // A forgotten tab must not keep the daemon asking the fleet.
    if (!document.hidden) followPanels(status);
  } catch (error) {
    showSections({ verdict: silenceView(error, reading && (Date.now() - reading.came) / 1000) }, true);
  } finally {
    clearTimeout(nextRefresh);
    nextRefresh = setTimeout(refresh, document.hidden ? HIDDEN_REFRESH_MS : REFRESH_MS);
  }
}

document.addEventListener("visibilitychange", () => document.hidden || refresh());
refresh();
