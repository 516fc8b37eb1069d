// A text area that grows with its text.

import { hasCtrl, isComposing } from "../core/keyboard.js";
import { useLayoutEffect, useRef } from "../vendor/hooks.js";
import { html } from "./html.js";

/** Enter calls `onEnter`. In a `multiline` box Enter starts a line, and Ctrl+Enter calls it. */
export function TextBox({ label, multiline, focused, onEnter, onEscape, ...rest }) {
  const box = useRef(null);
  useLayoutEffect(() => {
    if (!focused) return;
    box.current.focus();
    box.current.setSelectionRange(rest.value.length, rest.value.length);
  }, [focused]);

  function onKeyDown(event) {
    if (isComposing(event)) return;
    const submits = multiline ? hasCtrl(event) : !event.shiftKey;
    if (event.key === "Enter" && submits) {
      event.preventDefault();
      onEnter?.();
    } else if (event.key === "Escape") {
      event.preventDefault();
      if (onEscape) onEscape();
      else box.current.blur();
    }
  }

  return html`<div class="text-box" data-text=${rest.value}>
    <textarea ref=${box} rows="1" aria-label=${label} onKeyDown=${onKeyDown} ...${rest} />
  </div>`;
}
