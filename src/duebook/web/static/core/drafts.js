// Text that was typed but not saved. It is kept in the tab's storage, so that it survives a live
// update, a change of view, a refusal and a reload.

import { redraw } from "./state.js";

const storageKey = (name) => `duebook.draft.${name}`;

/** Give `{text, was}` or null. `was` is the saved text at the time that the typing began. */
export const draftOf = (name) => JSON.parse(sessionStorage.getItem(storageKey(name)));

export function setDraft(name, draft) {
  if (draft) sessionStorage.setItem(storageKey(name), JSON.stringify(draft));
  else sessionStorage.removeItem(storageKey(name));
  redraw();
}
