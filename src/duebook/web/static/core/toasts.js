// Telling the person what happened, in the toast at the foot of the page.

import { t } from "./language.js";
import { FILE_UNREADABLE, UNREACHABLE } from "./server.js";
import { setState } from "./state.js";

/** Show a toast. `action` is a button, as `{label, run}`. */
export function showToast(text, { action, isError } = {}) {
  setState({ toast: { text, action, isError } });
}

export const hideToast = () => setState({ toast: null });

/** A refusal's sentence: translated if the page made it, else as the book gave it. */
export function refusalMessage({ code, message }) {
  if (code === UNREACHABLE) return t("Not saved: cannot reach the server.");
  if (code === FILE_UNREADABLE) {
    return t("The file cannot be read. It may be a folder, or have changed since you chose it.");
  }
  return message;
}

export const showRefusal = (refusal) => showToast(refusalMessage(refusal), { isError: true });
