// The writes that change tasks.

import { askToConfirm } from "../components/dialog.js";
import { t } from "../core/language.js";
import { currentList, setState, state } from "../core/state.js";
import { write } from "../core/writes.js";
import { expectToLeave } from "./cursor.js";
import { cancelLingering, startLingering } from "./linger.js";
import { isFiltered } from "./list-address.js";
import { withFields, withoutTasks } from "./optimistic.js";
import { idsOf, loaded, onScreen } from "./selection.js";

const MOVING_OPS = ["complete", "move", "remove", "snooze"];

/**
 * Apply `ops` to each task, in one revision. The options: `linger`, `requestId`, `was` (by
 * task) and `write`'s.
 */
export function update(tasks, ops, options = {}) {
  if (options.linger) startLingering();
  else cancelLingering();
  // In a list with no filter, no change of a field takes a task away.
  const showsAll = onScreen.list && !isFiltered();
  if (!showsAll || ops.some(({ op }) => MOVING_OPS.includes(op))) expectToLeave(tasks);
  const args = { tasks: idsOf(tasks), ops, was: options.was, request_id: options.requestId };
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

/** The options: a `reason`, which the archive shows, and `write`'s. */
export function archive(tasks, { reason, ...options } = {}) {
  const confirmation = t("Task archived|{n} tasks archived", { n: tasks.length });
  return removeFromView(tasks, { op: "remove", text: reason }, { confirmation, ...options });
}

export function restore(tasks) {
  const confirmation = t("Task restored|{n} tasks restored", { n: tasks.length });
  return removeFromView(tasks, { op: "restore" }, { confirmation });
}

export async function deletePermanently(tasks) {
  const values = { n: tasks.length, text: tasks[0].text };
  const warning = t(
    "“{text}” will be deleted. This cannot be undone.|{n} tasks will be deleted. This cannot be undone.",
    values,
  );
  const projects = new Set(tasks.map((task) => task.project ?? currentList()?.project ?? null));
  const isShared = state.shares.some((share) => projects.has(share.project));
  const reach = t("Other clones delete it too, but git’s history keeps its words.");
  const confirmed = await askToConfirm({
    title: t("Delete permanently"),
    text: isShared ? `${warning} ${reach}` : warning,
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
