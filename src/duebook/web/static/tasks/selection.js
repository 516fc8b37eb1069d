// Which tasks are on screen, and which of them the person means.

import { go } from "../core/route.js";
import { call } from "../core/server.js";
import { listOf, set, state, toggled } from "../core/state.js";

/** Kept by the view and the panel. `list` is set where the sections are a list's steps. */
export const shown = { sections: [], list: null, opened: null };

export const tasksOf = (sections) => sections.flatMap((section) => section.tasks);
export const idsOf = (tasks) => tasks.map((task) => task.id);
export const rowOf = (id) => document.querySelector(`[data-task="${id}"]`);

/** What a command acts on: the selection, else the task in the panel or under the cursor. */
export function targets() {
  const wanted = new Set(state.selected.length ? state.selected : [state.opened ?? state.cursor]);
  const found = tasksOf(shown.sections).filter((task) => wanted.has(task.id));
  return found.length || !shown.opened ? found : [shown.opened];
}

export function pointAt(id, changes = {}) {
  set({ cursor: id, selected: [], opened: state.opened && id, ...changes });
}

export const openTask = (id) => pointAt(id, { opened: id });

export function focusRow(id) {
  rowOf(id)?.focus({ preventScroll: true });
  rowOf(id)?.scrollIntoView({ block: "nearest" });
}

/** Select from the first selected task, or the cursor, up to this one. */
export function selectUpTo(id) {
  const ids = idsOf(tasksOf(shown.sections));
  const [from, to] = [state.selected[0] ?? state.cursor ?? id, id].map((it) => ids.indexOf(it));
  const range = ids.slice(Math.max(0, Math.min(from, to)), Math.max(from, to) + 1);
  pointAt(id, { selected: from > to ? range.reverse() : range });
}

export const toggleSelected = (id) => pointAt(id, { selected: toggled(state.selected, id) });

export function moveCursor(step, arrive = pointAt) {
  const ids = idsOf(tasksOf(shown.sections));
  const id = ids[ids.includes(state.cursor) ? ids.indexOf(state.cursor) + step : 0];
  if (!id) return;
  arrive(id);
  focusRow(id);
}

export function reveal(task) {
  go("list", task.list_key);
  openTask(task.id);
}

export const placeOf = (list) => [list?.project, list?.name].filter(Boolean).join(" › ");

/** Options for a picker: the task with this id, or the open ones with these words. */
export async function findTasks(text, list) {
  const asked = /^t\d+$/.test(text) ? { ids: [text] } : { search: text, list, limit: 20 };
  const { tasks } = await call("tasks", { ...asked, brief: true });
  return tasks.map((task) => ({
    label: task.text,
    hint: `${listOf(task.list_key)?.name} · ${task.id}`,
    value: task,
  }));
}
