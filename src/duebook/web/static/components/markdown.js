// Drawing the tree of elements that the server makes of Markdown.

import { hasCtrl } from "../core/keyboard.js";
import { enterTask } from "../core/panel.js";
import { address } from "../core/route.js";
import { h } from "../vendor/preact.js";
import { html } from "./html.js";

const Box = ({ node, onTick }) =>
  html`<input type="checkbox" checked=${node.checked} aria-label=${node.label} disabled=${!onTick}
    onChange=${(event) => onTick(node, event.target.checked)} />`;

/** A click opens the task's panel. In a new tab, the link finds the task by its id. */
function taskLink({ task, title }) {
  function onClick(event) {
    if (hasCtrl(event) || event.shiftKey) return;
    event.preventDefault();
    enterTask(task);
  }
  return h("a", { href: address("search", `q=${task}`), title, onClick }, task);
}

function drawNode(node, onTick) {
  if (typeof node === "string") return node;
  if (node.tag === "input") return html`<${Box} node=${node} onTick=${onTick} />`;
  if (node.task) return taskLink(node);
  const link = node.href ? { href: node.href, target: "_blank", rel: "noopener noreferrer" } : null;
  return h(node.tag, { ...link, start: node.start }, ...drawNodes(node.children, onTick));
}

const drawNodes = (nodes, onTick) => nodes.map((node) => drawNode(node, onTick));

/** With `onTick(box, checked)`, its boxes can be ticked. */
export const Markdown = ({ elements, onTick }) =>
  html`<div class="markdown">${drawNodes(elements, onTick)}</div>`;
