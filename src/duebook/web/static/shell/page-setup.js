// What the board and the list in a chat both do to start.

import { html } from "../components/html.js";
import { dropStrayClick, holdStillDuringClick } from "../core/clicks.js";
import { runShortcut } from "../core/keyboard.js";
import { onRedraw } from "../core/state.js";
import { watchTyping } from "../core/typing.js";
import { useReducer } from "../vendor/hooks.js";
import { render } from "../vendor/preact.js";

function Root({ Page }) {
  const [, forceRedraw] = useReducer((draws) => draws + 1, 0);
  onRedraw(forceRedraw);
  return html`<${Page} />`;
}

/** Take the keys and clicks, and draw `Page` now and at each change of the state. */
export function startPage(Page) {
  addEventListener("keydown", runShortcut);
  addEventListener("mousedown", holdStillDuringClick, { capture: true });
  addEventListener("click", dropStrayClick, { capture: true });
  watchTyping();
  render(html`<${Root} Page=${Page} />`, document.body);
}
