// Drawing the tree of elements that the server makes of Markdown.

import { h } from "../vendor/preact.js";
import { html } from "./html.js";

function drawNode(node) {
  if (typeof node === "string") return node;
  const link = node.href ? { href: node.href, target: "_blank", rel: "noopener noreferrer" } : null;
  return h(node.tag, { ...link, start: node.start }, ...node.children.map(drawNode));
}

export const Markdown = ({ elements }) =>
  html`<div class="markdown">${elements.map(drawNode)}</div>`;
