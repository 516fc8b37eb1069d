// Keeping ticked rows on screen for a moment, so that the next click does not hit another row.

import { refresh } from "../core/queries.js";

const LINGER_MS = 800;
let timer = null;

/** While this is true, the rows on screen are not replaced by newer ones. */
export const isLingering = () => timer !== null;

export function cancelLingering() {
  clearTimeout(timer);
  timer = null;
}

export function startLingering() {
  cancelLingering();
  timer = setTimeout(() => {
    timer = null;
    refresh();
  }, LINGER_MS);
}
