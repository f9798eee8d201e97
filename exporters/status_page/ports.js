// One row for each port, with its recent throughput. A row unfolds into the port's details.
import { aside, badge, fold, heading, html, svg } from "./dom.js";
import { portDetails } from "./signals.js";
import { bitRate, capitalised, dotted, duration, naturalOrder, packetRate, portName } from "./words.js";

const [WIDTH, HEIGHT] = [150, 30];
const [AGE, RECEIVED, TRANSMITTED] = [0, 1, 2]; // the places in a sample

const isActive = (port) => port.state?.startsWith("ACTIVE") ?? false;

function sparkline(track, column, span) {
  const samples = track.samples.filter((sample) => sample[AGE] <= span);
  // Both directions share a scale, so that sending without receiving stands out.
  const peak = Math.max(1, ...samples.flatMap((sample) => [sample[RECEIVED], sample[TRANSMITTED]]));
  const x = (sample) => (WIDTH * (1 - sample[AGE] / span)).toFixed(1);
  const y = (sample) => ((HEIGHT - 1) * (1 - (0.94 * sample[column]) / peak)).toFixed(1);
  const line = samples.map((sample) => `${x(sample)},${y(sample)}`).join(" ");
  return svg("svg", { class: "sparkline", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: "none",
                      "aria-hidden": "true" },
    svg("path", { d: `M0 ${HEIGHT - 0.5}h${WIDTH}` }),
    samples.length > 0 && svg("polygon", { points: `${x(samples[0])},${HEIGHT} ${line} ${x(samples.at(-1))},${HEIGHT}` }),
    svg("polyline", { points: line }));
}

function throughputCell(track, column, span, stalled) {
  const [kind, label] = column === RECEIVED ? ["received", "Received"] : ["transmitted", "Sent"];
  // Always two lines, so that the first sample moves nothing.
  const cell = (now, remark, drawing) =>
    html("div", { class: `throughput ${kind}` },
      html("span", { class: "label" }, label),
      html("div", { class: "numbers" }, html("div", { class: "rate" }, now), aside(remark)),
      drawing);
  if (!track?.samples.length) return cell("–", track ? "measuring…" : "not known");
  const rate = (value) => (track.unit === "bytes" ? bitRate(8 * value) : packetRate(value));
  const peak = Math.max(...track.samples.map((sample) => sample[column]));
  const now = stalled ? "unknown" : rate(track.samples.at(-1)[column]);
  return cell(now, `peak ${rate(peak)}`, sparkline(track, column, span));
}

const covers = (subject, port) => subject.device === port.device && (subject.port ?? port.port) === port.port;

function stateOf(status, port, device) {
  if (device.stalled_seconds !== undefined) {
    return [badge("warning", "No answer"), aside(`for ${duration(device.stalled_seconds)}`)];
  }
  const state = capitalised((port.state ?? "unknown").toLowerCase());
  if (status.maintenance?.some((work) => !work.device || covers(work, port))) {
    return [badge("info", state), aside("in maintenance")];
  }
  // The worst comes first. A peer's fault is not this port's.
  const finding = status.findings.find((each) => each.severity !== "info" && each.scope !== "peer" && covers(each, port));
  return [
    badge(finding?.severity ?? (isActive(port) ? "ok" : "unknown"), state),
    aside(isActive(port) ? finding && `but ${finding.code}` : dotted(port.physical_state, finding?.code)),
  ];
}

const cell = (kind, ...content) => html("div", { class: kind }, content);

function portRow(status, port, track, span) {
  const device = status.devices.find((each) => each.device === port.device);
  const stalled = device.stalled_seconds !== undefined;
  const rate = port.state !== "DOWN" && port.rate_bits_per_second; // a port that is down shows a made-up one
  return fold(portName(port), "row", [
    cell("name", html("strong", {}, portName(port)), aside(dotted(capitalised(port.role ?? ""), port.bond?.name))),
    cell("state", stateOf(status, port, device)),
    cell("link",
      html("div", {}, dotted(rate && bitRate(rate), port.link_layer)),
      aside(dotted(port.link_layer === "InfiniBand" ? port.lid !== undefined && `LID ${port.lid}` : port.netdev,
        port.mesh?.switch && `switch ${port.mesh.switch}`))),
    throughputCell(track, RECEIVED, span, stalled),
    throughputCell(track, TRANSMITTED, span, stalled),
  ], portDetails(status, port, device));
}

function missingRow(status, port) {
  const finding = status.findings.find((each) => each.device === port.device && each.scope === "node");
  return fold(portName(port), "row", [
    cell("name", html("strong", {}, portName(port)), aside("Fabric")),
    cell("state", badge(finding?.severity ?? "unknown", "Missing")),
    cell("link", aside("Its adapter is gone")),
  ], html("p", {}, finding?.summary ?? "It was a fabric port, and the kernel no longer lists its device."));
}

export function portsView(status, throughput = { ports: [], span_seconds: 0 }) {
  const tracks = new Map(throughput.ports.map((track) => [portName(track), track]));
  // A young daemon's history is stretched over the whole width.
  const oldest = Math.max(0, ...throughput.ports.map((track) => track.samples[0]?.[AGE] ?? 0));
  const span = Math.min(throughput.span_seconds, Math.max(10, oldest));
  const rows = [
    ...status.ports.map((port) => portRow(status, port, tracks.get(portName(port)), span)),
    ...(status.missing_ports ?? []).map((port) => missingRow(status, port)),
  ].sort((left, right) => naturalOrder(left.dataset.key, right.dataset.key));
  return rows.length > 0 && [
    heading("Ports", span > 0 && `Throughput over the last ${duration(span)}`),
    html("div", { class: "card ports" },
      html("div", { class: "titles", "aria-hidden": "true" },
        ["Port", "State", "Link", "Received", "Sent"].map((title) => html("div", {}, title))),
      rows),
  ];
}
