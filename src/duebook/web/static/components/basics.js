// Icons, buttons and other small controls.

import { t } from "../core/language.js";
import icons from "../vendor/icons.js";
import { h } from "../vendor/preact.js";
import { html } from "./html.js";

export function Icon({ name, label }) {
  const accessibility = label ? { role: "img", "aria-label": label } : { "aria-hidden": "true" };
  return html`<svg class="icon ${name}-icon" viewBox="0 0 24 24" ...${accessibility}>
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

export const progressOf = (checklist) => ({
  done: checklist.filter((item) => item.status === "completed").length,
  total: checklist.length,
});

/** A row of a `<dl>`, if it has a value. */
export const definition = (name, value) => value && html`<dt>${name}</dt><dd>${value}</dd>`;

const KEY_SYMBOLS = {
  ArrowUp: "↑",
  ArrowDown: "↓",
  ArrowLeft: "←",
  ArrowRight: "→",
  Escape: "Esc",
};
if (navigator.platform.startsWith("Mac")) Object.assign(KEY_SYMBOLS, { Ctrl: "⌘", Alt: "⌥" });

export const Keys = ({ keys }) =>
  html`<span class="keys">
    ${keys.split(/\+(?=.)/).map((key) => html`<kbd>${KEY_SYMBOLS[key] ?? key}</kbd>`)}
  </span>`;

/** A choice among a few views. `options` maps each value to its label. */
export const SegmentedControl = ({ options, value, onChange }) =>
  html`<div class="segmented-control">
    ${Object.entries(options).map(
      ([option, label]) =>
        html`<button aria-pressed=${option === value} onClick=${() => onChange(option)}>
          ${label}
        </button>`,
    )}
  </div>`;
