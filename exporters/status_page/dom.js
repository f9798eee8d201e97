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

export const table = (kind, columns, rows) =>
  html("div", { class: "card scrolls", tabindex: "0" },
    html("table", { class: kind },
      html("thead", {}, html("tr", {}, columns.map((column) => html("th", { scope: "col" }, column)))),
      html("tbody", {}, rows)));

function patch(shown, wanted) {
  if (shown.nodeName !== wanted.nodeName) {
    shown.replaceWith(wanted);
  } else if (shown.nodeType === Node.TEXT_NODE) {
    if (shown.data !== wanted.data) shown.data = wanted.data;
  } else {
    for (const name of shown.getAttributeNames()) {
      if (!wanted.hasAttribute(name)) shown.removeAttribute(name);
    }
    for (const { name, value } of wanted.attributes) {
      if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
    }
    show(shown, [...wanted.childNodes]);
  }
}

// Changes only what differs, so that a selection, the focus and a scroll position outlast an update.
export function show(parent, children) {
  const wanted = present(children).map((child) => (child instanceof Node ? child : new Text(child)));
  const shown = [...parent.childNodes];
  wanted.forEach((child, index) => (shown[index] ? patch(shown[index], child) : parent.append(child)));
  shown.slice(wanted.length).forEach((child) => child.remove());
}
