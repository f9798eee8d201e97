// A row for each peer, and in it a tile for the heartbeat from each of this node's ports.
import { aside, badge, facts, fold, heading, html, icon, note } from "./dom.js";
import { nodeLink } from "./links.js";
import { age, capitalised, clock, dotted, naturalOrder, portName, roundTrip } from "./words.js";

const SHADE_BOUNDS = [1e-5, 1e-4, 1e-3, 1e-2]; // seconds
const DEFECTS = { full_size: "large beats fail", flow_label: "some routes fail" };
const PATH_FINDINGS = { path_lossy: "Lossy", path_slow: "Slow", mtu_mismatch: "MTUs differ" };
const PEER_TONES = { answering: "ok", silent: "warning", refused: "warning" };

const shadeOf = (seconds) => SHADE_BOUNDS.filter((bound) => seconds >= bound).length;

function warningOf(status, path) {
  const finding = status.findings.find((each) =>
    each.code in PATH_FINDINGS && portName(each) === portName(path) && (each.peer ?? path.peer) === path.peer);
  return PATH_FINDINGS[finding?.code];
}

function lookOf(status, path) {
  if (path.state === "failed") return { tone: "critical", text: "Failed", remark: `for ${age(status, path.since)}` };
  if (path.state !== "up") return { tone: "unknown", text: "Unknown", remark: path.note };
  if (path.defect) return { tone: "warning", text: "Partial", remark: DEFECTS[path.defect] };
  const measured = path.rtt_seconds !== undefined;
  const text = measured ? roundTrip(path.rtt_seconds) : "Up";
  const warning = warningOf(status, path);
  if (warning) return { tone: "warning", text: warning, remark: text };
  return { tone: "ok", shade: measured ? shadeOf(path.rtt_seconds) : 0, text };
}

const tile = (rail, { tone, shade, text }) =>
  html("div", { class: `tile ${tone}`, "data-shade": shade }, aside(rail), html("strong", {}, icon(tone), text));

const pathFact = (status, path) => [
  `${portName(path)} to ${portName({ device: path.peer_device, port: path.peer_port })}`,
  dotted(capitalised(path.state), lookOf(status, path).remark, `${path.beats_failed} of ${path.beats_sent} beats failed`,
    path.baseline_rtt_seconds && `usual round trip ${roundTrip(path.baseline_rtt_seconds)}`,
    path.dropped_traffic_classes && `drops traffic class ${path.dropped_traffic_classes.join(", ")}`),
];

function peerRow(status, peer, rails) {
  const paths = status.paths.filter((path) => path.peer === peer.peer);
  const cell = (rail) => {
    const looks = paths.filter((path) => portName(path) === rail).map((path) => lookOf(status, path));
    if (looks.length === 0) looks.push({ tone: "unknown", text: "No path" });
    return html("div", {}, looks.map((look) => tile(rail, look)));
  };
  return fold(peer.peer, "row", [
    html("div", { class: "peer" },
      html("strong", {}, nodeLink(status, peer.peer)),
      peer.maintenance_until
        ? badge("info", "In maintenance")
        : badge(PEER_TONES[peer.state] ?? "unknown", capitalised(peer.state))),
    html("div", { class: "tiles" }, rails.map(cell)),
  ], facts(
    ["Its daemon, over TCP", dotted(`${capitalised(peer.state)} for ${age(status, peer.since)}`, peer.detail)],
    ["In maintenance until", peer.maintenance_until && clock(peer.maintenance_until, status.time)],
    ...paths.map((path) => pathFact(status, path))));
}

const legend = () =>
  html("span", { class: "legend" },
    "Round trip",
    [...SHADE_BOUNDS.map((bound) => `< ${roundTrip(bound)}`), "more"].map((text, shade) =>
      html("span", { class: "tile ok", "data-shade": shade }, text)));

export function meshView(status) {
  const { mesh } = status;
  if (!mesh.enabled) {
    return [heading("Peers"), note("The heartbeat is off. Set ", html("code", {}, "mesh.peers"), " to turn it on.")];
  }
  if (status.peers.length === 0) return [heading("Peers"), note("No peer is known yet.")];
  // Paths outlast a device that has vanished.
  const ports = [...status.ports.filter((port) => port.mesh && !port.mesh.left_out), ...status.paths];
  const rails = [...new Set(ports.map(portName))].sort(naturalOrder);
  const peers = [...status.peers].sort((left, right) => naturalOrder(left.peer, right.peer));
  const rows = (wanted) => peers.filter(wanted).map((peer) => peerRow(status, peer, rails));
  // The sweep's peers come and go every few seconds, which would move the page.
  const stays = (peer) => peer.neighbour || status.paths.some((path) => path.peer === peer.peer && path.state === "failed");
  const others = rows((peer) => !stays(peer));
  const sweeps = others.length > 0 || mesh.members > peers.length + 1;
  return [
    heading("Peers by rail", `${mesh.members_covered} of ${mesh.members} members tested so far`, legend()),
    html("div", { class: "card grid" },
      rows(stays),
      sweeps && fold("other peers", "more", `Peers that are tested in passing: ${others.length}`, others)),
  ];
}
