// Telling the person what happened, in the toast at the foot of the page.

import { explain } from "./refusals.js";
import { setState } from "./state.js";

/** Show a toast. `action` is a button, as `{label, run}`. */
export function showToast(text, { action, isError } = {}) {
  setState({ toast: { text, action, isError } });
}

export const hideToast = () => setState({ toast: null });

export const showRefusal = (refusal) => showToast(explain(refusal), { isError: true });
