// Dragging with a mouse, or with a finger after a long press.

import { hasDragged } from "./clicks.js";

const LONG_PRESS_MS = 350;
/** A list scrolls while the pointer is this near its top or bottom. */
const SCROLL_EDGE_PX = 48;
const INDENT_PX = 60;

/**
 * Follow the pointer from a `pointerdown`. The element under it that matches `targets` has
 * `data-over` set to the half that is pointed at, and is given to `drop(element, half)`. One that
 * matches `containers` has "inside" in place of a half, once the pointer has gone to the right.
 */
export function drag(start, { label, targets, containers, drop }) {
  if (start.button !== 0 || start.target.closest("input, textarea")) return;
  const ended = new AbortController();
  const on = (type, listener) =>
    addEventListener(type, listener, { signal: ended.signal, capture: true, passive: false });
  const isTouch = start.pointerType === "touch";
  const timer = isTouch && setTimeout(begin, LONG_PRESS_MS);
  let pointer = start;
  let preview;
  let target;

  function begin() {
    preview = Object.assign(document.createElement("div"), { className: "drag-preview" });
    preview.textContent = label;
    document.body.append(preview);
    everyFrame();
  }

  function everyFrame() {
    if (ended.signal.aborted) return;
    const scroller = followPointer()?.closest(".scrollable");
    if (scroller) {
      const { top, bottom } = scroller.getBoundingClientRect();
      const speed = (distance) => Math.max(0, SCROLL_EDGE_PX - distance) / 4;
      scroller.scrollTop += speed(bottom - pointer.clientY) - speed(pointer.clientY - top);
    }
    requestAnimationFrame(everyFrame);
  }

  /** Move the preview, mark the drop target, and give the topmost element under the pointer. */
  function followPointer() {
    const { clientX: x, clientY: y } = pointer;
    const under = document.elementsFromPoint(x, y);
    preview.style.translate = `${x + 12}px ${y + 8}px`;
    delete target?.dataset.over;
    target = under.find((element) => element.matches(targets));
    if (target) {
      const { top, height } = target.getBoundingClientRect();
      const isInside = containers && target.matches(containers) && x - start.clientX > INDENT_PX;
      const half = y < top + height / 2 ? "upper" : "lower";
      target.dataset.over = isInside ? "inside" : half;
    }
    return under[0];
  }

  function end() {
    clearTimeout(timer);
    ended.abort();
    preview?.remove();
    delete target?.dataset.over;
  }

  on("pointermove", (event) => {
    pointer = event;
    if (preview || !hasDragged(start, event)) return;
    // A finger that moves before the long press is scrolling.
    if (isTouch) end();
    else begin();
  });
  on("pointerup", () => {
    if (!preview) return end();
    followPointer();
    const half = target?.dataset.over;
    end();
    // The release would otherwise also count as a click.
    const untilNextTick = { capture: true, signal: AbortSignal.timeout(0) };
    addEventListener("click", (event) => event.stopPropagation(), untilNextTick);
    if (target) drop(target, half);
  });
  on("pointercancel", end);
  on("keydown", (event) => {
    if (event.key === "Escape") end();
  });
  for (const type of ["touchmove", "contextmenu"]) {
    on(type, (event) => {
      if (!preview) return;
      event.preventDefault();
      event.stopPropagation();
    });
  }
}
