// Which tasks are on screen, and which of them are selected or under the cursor.

import { finishBeforeNextShortcut } from "../core/keyboard.js";
import { enterTask } from "../core/panel.js";
import { withRetries } from "../core/requests.js";
import { go } from "../core/route.js";
import { call } from "../core/server.js";
import { setState, state, toggled } from "../core/state.js";
import { showRefusal } from "../core/toasts.js";

/** The view and the panel keep this current. */
export const onScreen = {
  sections: [],
  /** The list, where the sections are its steps. */
  list: null,
  /** The arguments of `task-ids` for the view, if it has more tasks than are loaded. */
  wholeView: null,
  /** The task in the panel. */
  opened: null,
  /** A task that the view is to load, unfold and scroll to. */
  wanted: null,
  /** The id that the arrow keys go to after the cursor's row has left. */
  resumeAt: null,
};

export const tasksOf = (sections) => sections.flatMap((section) => section.tasks);
export const idsOf = (tasks) => tasks.map((task) => task.id);
export const rowElement = (id) => document.querySelector(`[data-task="${id}"]`);

/** Of a task that is not loaded, only the id is known. */
export const unloadedTask = (id) => ({ id, isUnloaded: true });
export const loaded = (tasks) => tasks.filter((task) => !task.isUnloaded);

/** These tasks as their rows are at present, which may have been redrawn during a drag or a menu. */
export function asShown(tasks) {
  const ids = new Set(idsOf(tasks));
  return tasksOf(onScreen.sections).filter((task) => ids.has(task.id));
}

/** What a command acts on: the selection, else the task in the panel or under the cursor. */
export function targetTasks() {
  const wanted = new Set(state.selected.length ? state.selected : [state.opened ?? state.cursor]);
  const found = tasksOf(onScreen.sections).filter((task) => wanted.has(task.id));
  if (state.selected.length) {
    for (const task of found) wanted.delete(task.id);
    return [...found, ...[...wanted].map(unloadedTask)];
  }
  if (!found.length && wanted.has(onScreen.opened?.id)) return [onScreen.opened];
  return found;
}

/** Put the cursor on a task and clear the selection. An open panel follows the cursor. */
export function setCursor(id, changes = {}) {
  setState({ cursor: id, selected: [], opened: state.opened && id, ...changes });
}

/** The panel closes, since it would show one task while the commands act on others. */
const select = (ids, cursor) => setCursor(cursor, { selected: ids, opened: null });

export function focusRow(id) {
  rowElement(id)?.focus({ preventScroll: true });
  rowElement(id)?.scrollIntoView({ block: "nearest" });
}

/** Select from the first selected task, or the cursor, up to this one. */
export function selectUpTo(id) {
  const ids = idsOf(tasksOf(onScreen.sections));
  const to = ids.indexOf(id);
  const anchor = ids.indexOf(state.selected[0] ?? state.cursor);
  const from = anchor < 0 ? to : anchor;
  const range = ids.slice(Math.min(from, to), Math.max(from, to) + 1);
  select(from > to ? range.reverse() : range, id);
}

export const toggleSelected = (id) => select(toggled(state.selected, id), id);

/** The ids of all the tasks of the view, or of one of its sections, loaded or not. */
export async function idsInWholeView(section) {
  const args = { ...onScreen.wholeView, section };
  return (await withRetries(() => call("task-ids", args))).ids;
}

export function selectAll() {
  if (!onScreen.wholeView) return select(idsOf(tasksOf(onScreen.sections)), state.cursor);
  const { route, cursor } = state;
  const selecting = idsInWholeView().then((ids) => {
    if (state.route === route && state.cursor === cursor) select(ids, cursor);
  });
  selecting.catch(showRefusal);
  finishBeforeNextShortcut(selecting);
}

/** Move the cursor by `step` rows. If it is on none, go to where it was, or to the first row. */
export function moveCursor(step, moveTo = setCursor) {
  const ids = idsOf(tasksOf(onScreen.sections));
  const index = ids.indexOf(state.cursor);
  const start = step && ids.includes(onScreen.resumeAt) ? onScreen.resumeAt : ids[0];
  const id = index < 0 ? start : ids[index + step];
  if (!id) return;
  onScreen.resumeAt = null;
  moveTo(id);
  focusRow(id);
}

export function showInItsList(task) {
  go("list", task.list_key);
  onScreen.wanted = task;
  enterTask(task.id);
}
