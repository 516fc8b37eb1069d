// Drawing the tree of elements that the server makes of Markdown.

import { h } from "../vendor/preact.js";
import { html } from "./html.js";

const Box = ({ node, onTick }) =>
  html`<input type="checkbox" checked=${node.checked} aria-label=${node.label} disabled=${!onTick}
    onChange=${(event) => onTick(node, event.target.checked)} />`;

function drawNode(node, onTick) {
  if (typeof node === "string") return node;
  if (node.tag === "input") return html`<${Box} node=${node} onTick=${onTick} />`;
  const link = node.href ? { href: node.href, target: "_blank", rel: "noopener noreferrer" } : null;
  return h(node.tag, { ...link, start: node.start }, ...drawNodes(node.children, onTick));
}

const drawNodes = (nodes, onTick) => nodes.map((node) => drawNode(node, onTick));

/** With `onTick(box, checked)`, its boxes can be ticked. */
export const Markdown = ({ elements, onTick }) =>
  html`<div class="markdown">${drawNodes(elements, onTick)}</div>`;
