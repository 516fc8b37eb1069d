// Keeping a click, and the second half of a double click, on what the person aimed at.

import { holdRedraws } from "./state.js";

const LONGEST_CLICK_MS = 1000;
const DRAG_THRESHOLD_PX = 5;

export const hasDragged = (down, { clientX, clientY }) =>
  Math.hypot(clientX - down.clientX, clientY - down.clientY) > DRAG_THRESHOLD_PX;

export function holdStillDuringClick(down) {
  if (down.button !== 0) return;
  const release = holdRedraws();
  const ended = new AbortController();
  const end = () => ended.abort();
  const endIfDragging = (move) => {
    if (hasDragged(down, move)) end();
  };
  const signal = AbortSignal.any([ended.signal, AbortSignal.timeout(LONGEST_CLICK_MS)]);
  signal.addEventListener("abort", release);
  addEventListener("mouseup", end, { signal, capture: true });
  addEventListener("contextmenu", end, { signal, capture: true });
  addEventListener("mousemove", endIfDragging, { signal, capture: true });
}

let lastClicked = null;

/** If the first click of a double click took its target away, the second was not for another. */
export function dropStrayClick(event) {
  if (event.detail < 2) {
    lastClicked = event.target;
  } else if (!lastClicked?.isConnected) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}

/** A click handler that ignores the second click of a double click, which may find a new button. */
export const singleClick = (run) => (event) => {
  if (event.detail < 2) run(event);
};
