// The small pieces that every view is made of.

import { t } from "../core/language.js";
import { set } from "../core/state.js";
import { useEffect, useRef, useState } from "../vendor/hooks.js";
import htm from "../vendor/htm.js";
import icons from "../vendor/icons.js";
import { h } from "../vendor/preact.js";

export const html = htm.bind(h);

/** The names whose values are true, as a `class` attribute. */
export const classes = (first, others) =>
  [first, ...Object.keys(others).filter((name) => others[name])].join(" ");

export function Icon({ name, label }) {
  const meaning = label ? { role: "img", "aria-label": label } : { "aria-hidden": "true" };
  return html`<svg class="icon ${name}-icon" viewBox="0 0 24 24" ...${meaning}>
    ${icons[name].map(([tag, attributes]) => h(tag, attributes))}
  </svg>`;
}

export const IconButton = ({ icon, label, ...rest }) =>
  html`<button type="button" class="icon-button" aria-label=${label} title=${label} ...${rest}>
    <${Icon} name=${icon} />
  </button>`;

export const Dot = ({ color }) => html`<span class="dot" style=${{ "--color": color }} />`;

export const Progress = ({ done, total }) =>
  html`<span class="progress">
    <span class="pie" style=${{ "--share": `${(100 * done) / total}%` }} />
    ${t("{done} of {total}", { done, total })}
  </span>`;

const KEY_SIGNS = { ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→", Escape: "Esc" };
if (navigator.platform.startsWith("Mac")) Object.assign(KEY_SIGNS, { Ctrl: "⌘", Alt: "⌥" });

export const Keys = ({ keys }) =>
  html`<span class="keys">
    ${keys.split("+").map((key) => html`<kbd>${KEY_SIGNS[key] ?? key}</kbd>`)}
  </span>`;

/** A choice among a few views. `options` maps each value to its label. */
export const Switch = ({ options, value, onChange }) =>
  html`<div class="switch">
    ${Object.entries(options).map(
      ([each, label]) =>
        html`<button aria-pressed=${each === value} onClick=${() => onChange(each)}>${label}</button>`,
    )}
  </div>`;

export const Header = ({ title, mark, detail, children }) =>
  html`<header class="header">
    <span class="narrow-only">
      <${IconButton} icon="menu" label=${t("Menu")} onClick=${() => set({ sidebarOpen: true })} />
    </span>
    ${mark}
    <h1>${title}</h1>
    <span class="detail">${detail}</span>
    ${children}
  </header>`;

export const Empty = ({ icon, title, children }) =>
  html`<div class="empty"><${Icon} name=${icon} /><h2>${title}</h2>${children}</div>`;

/** Why a query has nothing to show, if it was refused. */
export function Problem({ query: { error } }) {
  if (!error) return null;
  const text = error.code === "SCOPE_DENIED" ? t("Your token does not open this.") : error.message;
  return html`<p class="problem" role="alert">${text}</p>`;
}

/** How many rows to ask for, and what to put under them to ask for more as it comes into sight. */
export function usePaging(first) {
  const [limit, setLimit] = useState(first);
  return [limit, html`<${More} key=${limit} onSeen=${() => setLimit(limit * 2)} />`];
}

function More({ onSeen }) {
  const button = useRef(null);
  useEffect(() => {
    const observer = new IntersectionObserver(([entry]) => entry.isIntersecting && onSeen());
    observer.observe(button.current);
    return () => observer.disconnect();
  }, []);
  return html`<button ref=${button} class="quiet" onClick=${onSeen}>${t("Show more")}</button>`;
}

/** The tree of elements that the server makes of Markdown. */
export function Markdown({ elements }) {
  const link = (href) => href && { href, target: "_blank", rel: "noopener noreferrer" };
  const draw = (part) =>
    typeof part === "string" ? part : h(part.tag, link(part.href), ...part.children.map(draw));
  return html`<div class="markdown">${elements.map(draw)}</div>`;
}
