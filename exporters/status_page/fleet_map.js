// Nodes by rail. A small fleet is one table; a large one is drawn in blocks, each of which unfolds into its table.
import { aside, badge, fold, html, icon, svg } from "./dom.js";
import { nodeLink } from "./links.js";
import { capitalised, dotted, naturalOrder } from "./words.js";

const BLOCK = 32; // nodes
const TROUBLED_SHOWN = 12;
const CELL = 8;
// The worst first. Each has a shape, drawn from the corner of its cell.
const STATES = {
  faulty: { tone: "critical", shape: "m1 1l6 6m0-6l-6 6" },
  impaired: { tone: "warning", shape: "m4 1.5l3 5.5h-6z" },
  unknown: { tone: "unknown", shape: "m1 4h6" },
  maintenance: { tone: "info", shape: "m1.5 1.5h5v5h-5z" },
  healthy: { tone: "ok", shape: "m1.5 1.5h5v5h-5z" },
};
const ORDER = Object.keys(STATES);

const stateOf = ({ state }) => (ORDER.includes(state) ? state : "unknown");
const worstFirst = (left, right) => ORDER.indexOf(stateOf(left)) - ORDER.indexOf(stateOf(right));

// Of a node that gave no answer, no rail is known. Otherwise a rail without a port stays empty.
const portOn = (node, rail) =>
  (node.ports.length === 0 ? { state: "unknown" } : node.ports.filter((port) => port.rail === rail).sort(worstFirst)[0]);

function railCell(port) {
  if (!port) return html("td", {});
  const { tone } = STATES[stateOf(port)];
  return html("td", {},
    html("div", { class: `cell ${tone}` }, icon(tone), html("span", {}, capitalised(stateOf(port)))));
}

function nodeRows(status, rails, node) {
  const reasons = node.ports.filter((port) => port.state !== "healthy").map((port) =>
    `${port.port}${port.switch ? ` on ${port.switch}` : ""}: ${port.reason ?? port.state}`);
  const saidByPort = node.ports.some((port) => [port.reason, port.port].includes(node.reason));
  const why = dotted(!saidByPort && node.reason, ...reasons);
  return html("tbody", { "data-key": node.node },
    html("tr", {},
      html("th", { scope: "row" },
        html("div", {},
          html("span", {}, nodeLink(status, node.node)),
          stateOf(node) !== "healthy" && badge(STATES[stateOf(node)].tone, capitalised(stateOf(node))))),
      rails.map((_, rail) => railCell(portOn(node, rail)))),
    why && html("tr", {}, html("td", { colspan: rails.length + 1, class: "aside" }, why)));
}

const nodeTable = (status, rails, nodes) =>
  html("table", { class: "nodes" },
    html("thead", {},
      html("tr", {}, ["Node", ...rails].map((title) => html("th", { scope: "col" }, html("span", {}, title))))),
    nodes.map((node) => nodeRows(status, rails, node)));

// One path for each state, so that 8,000 cells are a few elements.
function drawing(rails, nodes) {
  const shapes = Object.fromEntries(ORDER.map((state) => [state, ""]));
  const draw = (item, x, y) => item && (shapes[stateOf(item)] += `M${x} ${y}${STATES[stateOf(item)].shape}`);
  nodes.forEach((node, column) => {
    draw(node, column * CELL, 0);
    rails.forEach((_, rail) => draw(portOn(node, rail), column * CELL, (rail + 1.5) * CELL));
  });
  return svg("svg", { viewBox: `0 0 ${BLOCK * CELL} ${(rails.length + 1.5) * CELL}`, "aria-hidden": "true" },
    ORDER.map((state) => shapes[state] && svg("path", { class: `shape ${state} ${STATES[state].tone}`, d: shapes[state] })));
}

function block(status, rails, nodes) {
  const key = `from ${nodes[0].node}`;
  const isOpen = document.querySelector(`.block[open][data-key="${CSS.escape(key)}"]`);
  const counts = ORDER.slice(0, -1).map((state) => [state, nodes.filter((node) => stateOf(node) === state).length])
    .filter(([, count]) => count > 0);
  return fold(key, `block ${STATES[counts[0]?.[0] ?? "healthy"].tone}`, [
    html("div", {}, `${nodes[0].node} to ${nodes.at(-1).node}`),
    aside(counts.map(([state, count]) => `${count} ${state}`).join(", ") || "all healthy"),
    drawing(rails, nodes),
  ], isOpen && nodeTable(status, rails, nodes));
}

const legend = (rails) =>
  html("div", { class: "legend aside" },
    ORDER.map((state) => html("span", {},
      svg("svg", { width: 12, height: 12, viewBox: `0 0 ${CELL} ${CELL}` },
        svg("path", { class: `shape ${state} ${STATES[state].tone}`, d: `M0 0${STATES[state].shape}` })),
      capitalised(state))),
    html("p", {}, `A column is a node: its own state, then ${rails.join(", ")}. Open a block for its nodes.`));

export function fleetMap(status, { nodes: unsorted, rails }) {
  const nodes = [...unsorted].sort((left, right) => naturalOrder(left.node, right.node));
  const card = (key, ...content) => html("div", { class: "card map", "data-key": key }, content);
  if (nodes.length <= BLOCK) return card("all", nodeTable(status, rails, nodes));
  const troubled = nodes.filter((node) => stateOf(node) !== "healthy").sort(worstFirst);
  const blocks = Array.from({ length: Math.ceil(nodes.length / BLOCK) },
    (_, index) => block(status, rails, nodes.slice(index * BLOCK, (index + 1) * BLOCK)));
  return [
    troubled.length > 0 && card("troubled",
      nodeTable(status, rails, troubled.slice(0, TROUBLED_SHOWN)),
      troubled.length > TROUBLED_SHOWN &&
        aside(`The map has ${troubled.length - TROUBLED_SHOWN} more that are not healthy.`)),
    card("blocks", legend(rails), html("div", { class: "blocks" }, blocks)),
  ];
}
