// Links to the runbook and to other members' pages. A peer chooses its name, so only a plain one makes a link.
import { html } from "./dom.js";

function hostOf(name) {
  const ipv6 = /^\[([\da-f:.]+)\](?::\d+)?$/i.exec(name) ?? /^([\da-f]*:[\da-f]*:[\da-f:.]*)$/i.exec(name);
  return ipv6 ? `[${ipv6[1]}]` : /^(\w[\w-]*(?:\.[\w-]+)*\.?)(?::\d+)?$/.exec(name)?.[1];
}

function pageOf(status, name) {
  const [template, host] = [status.page.node_url, hostOf(name)];
  if (!template || !host || name === status.mesh.self || name === status.node) return undefined;
  try {
    const url = new URL(template.replaceAll("{node}", host), location.origin + location.pathname);
    return ["http:", "https:"].includes(url.protocol) ? url.href : undefined;
  } catch {
    return undefined;
  }
}

export function nodeLink(status, name) {
  const href = name && pageOf(status, name);
  return href ? html("a", { href, rel: "noreferrer" }, name) : name;
}

// Only a peer has a page of its own: another culprit is this node, or a part of the fabric.
export const culpritLink = (status, { scope, culprit }) => (scope === "peer" ? nodeLink(status, culprit) : culprit);

export const runbookLink = (code) =>
  html("a", { class: "runbook", href: `runbook#${encodeURIComponent(code)}` }, "Runbook: ", html("code", {}, code));
