// The banner: the daemon's verdict in its own words, or why there is none.
import { html, icon } from "./dom.js";
import { duration, roundTrip } from "./words.js";

const TONES = { healthy: "ok", untested: "info", maintenance: "info", warning: "warning", critical: "critical" };

const figure = (label, value, outOf) =>
  html("div", {}, html("dt", {}, label), html("dd", {}, value, outOf && html("small", {}, outOf)));

const share = (label, good, all) => all > 0 && figure(label, String(good), ` of ${all}`);

const shareIn = (label, items, state) => share(label, items.filter((each) => each.state === state).length, items.length);

const banner = (tone, headline, detail, ...figures) =>
  html("div", { class: `card verdict ${tone}` },
    icon(tone),
    html("div", { class: "words", role: "status" }, html("h2", {}, headline), html("p", {}, detail)),
    html("dl", { class: "figures" }, figures));

export function healthView({ health, paths, peers }) {
  const trips = paths.map((path) => path.rtt_seconds).filter(Boolean).sort((a, b) => a - b);
  return banner(TONES[health.state] ?? "unknown", health.headline, health.detail,
    share("Fabric ports active", health.active_ports, health.fabric_ports),
    shareIn("Paths up", paths, "up"),
    shareIn("Peers answering", peers, "answering"),
    trips.length > 0 && figure("Median round trip", roundTrip(trips[Math.floor(trips.length / 2)])));
}

// An old "Healthy" must not stay up. `age` is that of the data on the page in seconds, if it has any.
export function silenceView(error, age) {
  const [headline, detail] = error.starting
    ? ["Starting", "rdmawatch has not finished its first reading."]
    : ["No answer from rdmawatch", `The state of this node is unknown: ${error.message}. Trying again.`];
  return banner("unknown", headline, detail, age !== undefined && figure("The data below is", `${duration(age)} old`));
}
