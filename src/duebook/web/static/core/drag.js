// Dragging with a mouse, or with a finger after a long press.

const SLACK = 5;
const LONG_PRESS = 350;
const EDGE = 48;

/**
 * Follow the pointer from a `pointerdown`. The element under it that matches `targets` has
 * `data-over` set to the half that is pointed at, and is given to `drop(element, half)`.
 */
export function drag(start, { label, targets, drop }) {
  if (start.button !== 0 || start.target.closest("input, textarea")) return;
  const ended = new AbortController();
  const on = (type, listener) =>
    addEventListener(type, listener, { signal: ended.signal, capture: true, passive: false });
  const isTouch = start.pointerType === "touch";
  const timer = isTouch && setTimeout(begin, LONG_PRESS);
  let pointer = start;
  let ghost;
  let target;

  function begin() {
    ghost = Object.assign(document.createElement("div"), { className: "ghost" });
    ghost.textContent = label;
    document.body.append(ghost);
    everyFrame();
  }

  function everyFrame() {
    if (ended.signal.aborted) return;
    const scroller = aim()?.closest(".scrolls");
    if (scroller) {
      const { top, bottom } = scroller.getBoundingClientRect();
      const past = (distance) => Math.max(0, EDGE - distance);
      scroller.scrollTop += (past(bottom - pointer.clientY) - past(pointer.clientY - top)) / 4;
    }
    requestAnimationFrame(everyFrame);
  }

  function aim() {
    const { clientX: x, clientY: y } = pointer;
    const under = document.elementsFromPoint(x, y);
    ghost.style.translate = `${x + 12}px ${y + 8}px`;
    delete target?.dataset.over;
    target = under.find((element) => element.matches(targets));
    if (target) {
      const { top, height } = target.getBoundingClientRect();
      target.dataset.over = y < top + height / 2 ? "upper" : "lower";
    }
    return under[0];
  }

  function end() {
    clearTimeout(timer);
    ended.abort();
    ghost?.remove();
    delete target?.dataset.over;
  }

  on("pointermove", (event) => {
    pointer = event;
    const moved = Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) > SLACK;
    if (!ghost && moved) (isTouch ? end : begin)();
  });
  on("pointerup", () => {
    if (!ghost) return end();
    aim();
    const half = target?.dataset.over;
    end();
    // The release would otherwise also count as a click.
    const soon = { capture: true, signal: AbortSignal.timeout(0) };
    addEventListener("click", (event) => event.stopPropagation(), soon);
    if (target) drop(target, half);
  });
  on("pointercancel", end);
  on("keydown", (event) => event.key === "Escape" && end());
  for (const type of ["touchmove", "contextmenu"]) {
    on(type, (event) => {
      if (!ghost) return;
      event.preventDefault();
      event.stopPropagation();
    });
  }
}
