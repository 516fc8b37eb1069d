// Which tasks are on screen, and which of them are selected or under the cursor.

import { go } from "../core/route.js";
import { setState, state, toggled } from "../core/state.js";

/** The view and the panel keep this current. `list` is set where the sections are its steps. */
export const onScreen = { sections: [], list: null, opened: null };

export const tasksOf = (sections) => sections.flatMap((section) => section.tasks);
export const idsOf = (tasks) => tasks.map((task) => task.id);
export const rowElement = (id) => document.querySelector(`[data-task="${id}"]`);

/** What a command acts on: the selection, else the task in the panel or under the cursor. */
export function targetTasks() {
  const wanted = new Set(state.selected.length ? state.selected : [state.opened ?? state.cursor]);
  const found = tasksOf(onScreen.sections).filter((task) => wanted.has(task.id));
  if (!found.length && onScreen.opened) return [onScreen.opened];
  return found;
}

/** Put the cursor on a task and clear the selection. An open panel follows the cursor. */
export function setCursor(id, changes = {}) {
  setState({ cursor: id, selected: [], opened: state.opened && id, ...changes });
}

export const openTask = (id) => setCursor(id, { opened: id });

export function focusRow(id) {
  rowElement(id)?.focus({ preventScroll: true });
  rowElement(id)?.scrollIntoView({ block: "nearest" });
}

/** Select from the first selected task, or the cursor, up to this one. */
export function selectUpTo(id) {
  const ids = idsOf(tasksOf(onScreen.sections));
  const from = ids.indexOf(state.selected[0] ?? state.cursor ?? id);
  const to = ids.indexOf(id);
  const range = ids.slice(Math.max(0, Math.min(from, to)), Math.max(from, to) + 1);
  setCursor(id, { selected: from > to ? range.reverse() : range });
}

export const toggleSelected = (id) => setCursor(id, { selected: toggled(state.selected, id) });

/** Move the cursor by `step` rows, or to the first row if it is on none. */
export function moveCursor(step, moveTo = setCursor) {
  const ids = idsOf(tasksOf(onScreen.sections));
  const index = ids.indexOf(state.cursor);
  const id = index < 0 ? ids[0] : ids[index + step];
  if (!id) return;
  moveTo(id);
  focusRow(id);
}

export function showInItsList(task) {
  go("list", task.list_key);
  openTask(task.id);
}
