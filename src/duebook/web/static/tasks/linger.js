// Keeping the rows still for a moment around a tick, so that a click does not hit another row.

import { refresh } from "../core/queries.js";

const LINGER_MS = 800;
let timer = null;
let isPageHeld = false;

/** Whether a newer page has to wait. If so, it is loaded again when the moment is over. */
export function holdsPageBack() {
  isPageHeld ||= timer !== null;
  return timer !== null;
}

export function cancelLingering() {
  clearTimeout(timer);
  timer = null;
}

export function startLingering() {
  cancelLingering();
  timer = setTimeout(() => {
    timer = null;
    if (isPageHeld) refresh();
    isPageHeld = false;
  }, LINGER_MS);
}
