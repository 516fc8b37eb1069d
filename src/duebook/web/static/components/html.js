// The template tag that every component is written with.

import htm from "../vendor/htm.js";
import { h } from "../vendor/preact.js";

export const html = htm.bind(h);

/** A `class` attribute: `always`, and each name of `conditional` whose value is true. */
export function classes(always, conditional) {
  const names = Object.keys(conditional).filter((name) => conditional[name]);
  return [always, ...names].join(" ");
}
