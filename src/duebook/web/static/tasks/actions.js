// The writes that change tasks.

import { askToConfirm } from "../components/dialog.js";
import { t } from "../core/language.js";
import { currentList, setState } from "../core/state.js";
import { write } from "../core/writes.js";
import { expectToLeave } from "./cursor.js";
import { cancelLingering, startLingering } from "./linger.js";
import { withFields, withoutTasks } from "./optimistic.js";
import { asShown, idsOf, loaded, onScreen } from "./selection.js";

const MOVING_OPS = ["complete", "move", "remove"];

/** Apply `ops` to each task, in one revision. The options: `linger`, `requestId` and `write`'s. */
export function update(tasks, ops, options = {}) {
  if (options.linger) startLingering();
  else cancelLingering();
  // In a list, no change of a field takes a task away.
  if (!onScreen.list || ops.some(({ op }) => MOVING_OPS.includes(op))) expectToLeave(tasks);
  const args = { tasks: idsOf(tasks), ops, request_id: options.requestId };
  return write([["update-many", args]], options);
}

export const edit = (tasks, fields, options) =>
  update(tasks, [{ op: "edit", ...fields }], { optimistic: withFields(tasks, fields), ...options });

export const setDue = (tasks, due, options) =>
  edit(tasks, { due }, { confirmation: t("Due date changed"), ...options });

/** Move tasks to a day. Each keeps its hour. */
export const setDueDay = (tasks, day) =>
  update(tasks, [{ op: "edit", due_day: day }], { confirmation: t("Due date changed") });

/** Set a field that holds several values. It is refused if the field has changed meanwhile. */
export const setValues = (task, name, values) =>
  edit([task], { [name]: values, was: { [name]: task[name] } });

/** The `save` of a `Field` that edits one of a task's texts. */
export const fieldSaver = (task, name) => (text, was) =>
  edit([task], { [name]: text, was: { [name]: was } }, { silentRefusal: true });

export function complete(tasks, done = !loaded(tasks).every((task) => task.done)) {
  const n = tasks.length;
  const confirmation = done
    ? t("Task completed|{n} tasks completed", { n })
    : t("Task reopened|{n} tasks reopened", { n });
  // Only the book can tell what state a reopened task is in.
  const optimistic = withFields(tasks, { done, state: done ? "done" : null });
  return update(tasks, [{ op: "complete", done }], { optimistic, confirmation, linger: true });
}

export const togglePin = (tasks) =>
  edit(tasks, { pinned: !loaded(tasks).every((task) => task.pinned) });

export function toggleClaim(tasks) {
  const areClaimed = loaded(tasks).every((task) => task.state === "claimed");
  return update(tasks, [{ op: areClaimed ? "release" : "claim" }]);
}

function removeFromView(tasks, op, options) {
  setState({ selected: [], opened: null });
  return update(tasks, [op], { optimistic: withoutTasks(tasks), ...options });
}

export function archive(tasks) {
  const confirmation = t("Task archived|{n} tasks archived", { n: tasks.length });
  return removeFromView(tasks, { op: "remove" }, { confirmation });
}

export function restore(tasks) {
  const confirmation = t("Task restored|{n} tasks restored", { n: tasks.length });
  return removeFromView(tasks, { op: "restore" }, { confirmation });
}

export async function deletePermanently(tasks) {
  const values = { n: tasks.length, text: tasks[0].text };
  const confirmed = await askToConfirm({
    title: t("Delete permanently"),
    text: t(
      "“{text}” will be deleted. This cannot be undone.|{n} tasks will be deleted. This cannot be undone.",
      values,
    ),
    action: t("Delete permanently"),
  });
  const confirmation = t("Deleted permanently");
  if (confirmed)
    removeFromView(tasks, { op: "remove", permanent: true }, { confirmation, permanent: true });
}

export function moveToList(tasks, list) {
  const moving = tasks.filter((task) => (task.list_key ?? currentList()?.key) !== list.key);
  if (!moving.length) return;
  const confirmation = t("Moved to {place}", { place: list.name });
  const optimistic = onScreen.list
    ? withoutTasks(moving)
    : withFields(moving, { list_key: list.key });
  update(moving, [{ op: "move", list: list.key }], { optimistic, confirmation });
}

export function moveToStep(tasks, group, options) {
  const confirmation = t("Moved to {place}", { place: group || t("No step") });
  return update(tasks, [{ op: "move", group }], { confirmation, ...options });
}

/** Move tasks into the step at `stepIndex` on screen, above its task at `rowIndex`. */
export function moveToRow(tasks, stepIndex, rowIndex) {
  const step = onScreen.sections[stepIndex];
  const stays = (task) => !tasks.includes(task);
  const above = step.tasks.slice(0, rowIndex).filter(stays);
  const below = step.tasks.slice(rowIndex).filter(stays);
  const following = idsOf(tasks).includes(step.followed_by) ? null : step.followed_by;
  const moved = tasks.map((task) => ({ ...task, group: step.name || null }));
  const sections = onScreen.sections.map((section) => ({
    ...section,
    tasks: section === step ? [...above, ...moved, ...below] : section.tasks.filter(stays),
  }));
  const op = { op: "move", before: below[0]?.id ?? following, group: step.name };
  update(tasks, [op], { optimistic: (data) => data.sections && { ...data, sections } });
}

/** Move tasks one row up (-1) or down (1). At the edge of their step they cross into the next. */
export function moveByOneRow(meant, direction) {
  const tasks = asShown(meant);
  const isUp = direction < 0;
  const leadingTask = isUp ? tasks[0] : tasks.at(-1);
  const stepIndex = onScreen.sections.findIndex((section) => section.tasks.includes(leadingTask));
  if (stepIndex < 0) return;
  const rows = onScreen.sections[stepIndex].tasks;
  const neighbourIndex = rows.indexOf(leadingTask) + direction;
  if (rows[neighbourIndex]) {
    moveToRow(tasks, stepIndex, isUp ? neighbourIndex : neighbourIndex + 1);
  } else if (onScreen.sections[stepIndex + direction]) {
    moveToRow(tasks, stepIndex + direction, isUp ? Infinity : 0);
  }
}

const OPS_BY_COLUMN = {
  ready: [{ op: "complete", done: false }, { op: "release" }],
  claimed: [{ op: "complete", done: false }, { op: "claim" }],
  done: [{ op: "complete" }],
};

export const moveToColumn = (tasks, name) => update(tasks, OPS_BY_COLUMN[name]);
