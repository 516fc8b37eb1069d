// Folding a task's subtasks, showing how many are done, and choosing a parent.

import { Icon, Progress } from "../components/basics.js";
import { html } from "../components/html.js";
import { pick } from "../components/picker.js";
import { t } from "../core/language.js";
import { openTask } from "../core/panel.js";
import { preferences, setPreferences, setState, state } from "../core/state.js";
import { update } from "./actions.js";
import { findTasks } from "./find.js";
import { focusRow, idsOf, onScreen, rowElement, setCursor, tasksOf } from "./selection.js";

/** Past this many in a list, the task that was folded first opens again. */
const FOLDS_KEPT = 500;

export const foldedTasks = (list) => preferences.foldedTasks[list] ?? [];

export function setFolded(list, id, isFolded) {
  const others = foldedTasks(list).filter((other) => other !== id);
  const ids = isFolded ? [...others, id].slice(-FOLDS_KEPT) : others;
  setPreferences({ foldedTasks: { ...preferences.foldedTasks, [list]: ids } });
}

const taskAtCursor = () => tasksOf(onScreen.sections).find((task) => task.id === state.cursor);

/** A cursor on one of the subtasks passes to their parent, since its row is about to go. */
function fold(list, id) {
  if (taskAtCursor()?.parent === id) {
    setCursor(id);
    focusRow(id);
  }
  setFolded(list, id, true);
}

export function foldAtCursor() {
  const task = taskAtCursor();
  if (task?.subtasks) fold(task.list_key, task.id);
  else if (task?.parent && rowElement(task.parent)) fold(task.list_key, task.parent);
}

export function unfoldAtCursor() {
  const task = taskAtCursor();
  if (task?.subtasks) setFolded(task.list_key, task.id, false);
}

/** "2 of 5". Where `folded` is true or false, it is also the button that folds them. */
export function SubtaskProgress({ task, folded = null }) {
  const progress = html`<${Progress} ...${task.subtasks} />`;
  if (folded === null) return html`<span class="subtask-progress">${progress}</span>`;
  const onClick = () =>
    folded ? setFolded(task.list_key, task.id, false) : fold(task.list_key, task.id);
  return html`<button class="subtask-progress" tabindex="-1" aria-expanded=${!folded}
    title=${folded ? t("Unfold the subtasks") : t("Fold the subtasks")} onClick=${onClick}>
    ${progress}<${Icon} name="chevron-down" />
  </button>`;
}

/** Open the panel at its box for a new subtask. From a subtask, it is the parent's. */
export function startAdding([task]) {
  const id = task.parent ?? task.id;
  openTask(id);
  setState({ splitting: id });
}

export function chooseParent(tasks) {
  const excluded = new Set(idsOf(tasks));
  async function options(text) {
    const found = await findTasks(text, text ? null : tasks[0].list_key);
    return found.filter(({ value }) => !(value.parent || excluded.has(value.id)));
  }
  function save(parent) {
    const confirmation = t("Moved to {place}", { place: parent.text });
    setFolded(parent.list_key, parent.id, false);
    return update(tasks, [{ op: "move", parent: parent.id }], {
      confirmation,
      silentRefusal: true,
    });
  }
  pick({ title: t("Make a subtask of…"), options, save });
}
