// Builds and updates elements. A string only ever becomes a text node, so no name can turn into markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

// So that a view can write `condition && element`.
const present = (children) => [children].flat(Infinity).filter(Boolean);

export const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// A tone is ok, info, warning, critical or unknown.
export const icon = (tone) =>
  svg("svg", { class: "icon", "aria-hidden": "true" }, svg("use", { href: `#icon-${tone}` }));

export const badge = (tone, text) => html("span", { class: `badge ${tone}` }, icon(tone), text);

export const aside = (text) => text && html("div", { class: "aside" }, text);

export const heading = (title, ...remarks) =>
  html("div", { class: "heading" }, html("h2", {}, title), html("div", { class: "remarks" }, remarks));

export const note = (...text) => html("p", { class: "card note" }, text);

// Commands stand between backticks.
export const prose = (text) =>
  text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? html("code", {}, part) : part));

// Takes [label, value] pairs, and leaves out those without a value.
export const facts = (...pairs) =>
  html("dl", { class: "facts" },
    pairs.map(([label, value]) =>
      present(value).length > 0 && html("div", {}, html("dt", {}, label), html("dd", {}, value))));

export const bullets = (lines) => lines.length > 0 && html("ul", {}, lines.map((line) => html("li", {}, prose(line))));

export const fold = (key, kind, summary, ...body) =>
  html("details", { class: kind, "data-key": key }, html("summary", {}, summary), html("div", { class: "body" }, body));

function patch(shown, wanted) {
  if (shown.nodeType === Node.TEXT_NODE) {
    if (shown.data !== wanted.data) shown.data = wanted.data;
    return;
  }
  for (const name of shown.getAttributeNames()) {
    // What is open is for the reader to say.
    if (name !== "open" && !wanted.hasAttribute(name)) shown.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  }
  patchChildren(shown, [...wanted.childNodes]);
}

const identity = (node) => `${node.nodeName} ${node.dataset?.key}`;

// Nodes are paired by their data-key, and else in order, so that a row stays itself when others come and go.
function patchChildren(parent, wanted) {
  const spare = new Map();
  for (const child of parent.childNodes) {
    if (!spare.has(identity(child))) spare.set(identity(child), []);
    spare.get(identity(child)).push(child);
  }
  const children = wanted.map((child) => {
    const shown = spare.get(identity(child))?.shift();
    if (shown) patch(shown, child);
    return shown ?? child;
  });
  [...spare.values()].flat().forEach((child) => child.remove());
  let next = parent.firstChild;
  for (const child of children) {
    if (child === next) next = next.nextSibling;
    else parent.insertBefore(child, next);
  }
}

// Changes only what differs, so that a selection, the focus and an open fold outlast an update.
export function show(id, children) {
  const focused = document.activeElement;
  patchChildren(document.getElementById(id),
    present(children).map((child) => (child instanceof Node ? child : new Text(child))));
  if (focused !== document.activeElement) focused.focus({ preventScroll: true }); // it was moved
}
