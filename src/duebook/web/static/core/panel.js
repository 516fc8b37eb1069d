// Opening a task's panel, from a row or from a link in a text.

import { drawn, setState } from "./state.js";

/** The cursor goes to the task, and the selection is cleared. */
export const openTask = (id) => setState({ cursor: id, selected: [], opened: id });

/** Open a task, and give the keys to its panel. */
export async function enterTask(id) {
  openTask(id);
  await drawn();
  document.querySelector(".panel")?.focus();
}
