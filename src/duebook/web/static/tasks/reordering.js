// Moving tasks among a list's rows: up and down, under a parent and out from it.

import { t } from "../core/language.js";
import { showToast } from "../core/toasts.js";
import { update } from "./actions.js";
import { asShown, idsOf, onScreen } from "./selection.js";
import { setFolded } from "./subtasks.js";

/** A family is a task and its subtasks. It is known by that task's id. */
const familyOf = (task) => task.parent ?? task.id;

/** A subtask that is among these with its parent goes along anyway. */
function leadersOf(tasks) {
  const ids = new Set(idsOf(tasks));
  return tasks.filter((task) => !ids.has(task.parent));
}

export const canBeSubtasks = (tasks) => tasks.every((task) => !task.subtasks);

/**
 * Move tasks into the step at `stepIndex` on screen, above its row at `rowIndex`. With `parent`
 * they become its subtasks. Without, they stand between families, and so may land further down.
 */
export function moveToRow(meant, stepIndex, rowIndex, parent = null) {
  const tasks = leadersOf(meant);
  const ids = new Set(idsOf(tasks));
  const goes = (task) => ids.has(task.id) || ids.has(task.parent);
  const stays = (task) => !goes(task);
  const step = onScreen.sections[stepIndex];
  const above = step.tasks.slice(0, rowIndex).filter(stays);
  const below = step.tasks.slice(rowIndex).filter(stays);
  while (!parent && above.length && below[0]?.parent === familyOf(above.at(-1))) {
    above.push(below.shift());
  }
  const moved = onScreen.sections
    .flatMap((section) => section.tasks.filter(goes))
    .map((task) => ({ ...task, group: step.name || null, ...(ids.has(task.id) && { parent }) }));
  const sections = onScreen.sections.map((section) => ({
    ...section,
    tasks: section === step ? [...above, ...moved, ...below] : section.tasks.filter(stays),
  }));
  const following = ids.has(step.followed_by) ? null : step.followed_by;
  const ops = [{ op: "move", parent, before: below[0]?.id ?? following, group: step.name }];
  // A task that is taken out of the later ones is wanted now.
  if (tasks.some((task) => task.state === "later")) ops.push({ op: "edit", start: null });
  if (parent) setFolded(onScreen.list.key, parent, false);
  update(tasks, ops, { optimistic: (data) => data.sections && { ...data, sections } });
}

/** Make tasks the last subtasks of the family that the row at `rowIndex` belongs to. */
export function moveUnder(tasks, stepIndex, rowIndex) {
  const rows = onScreen.sections[stepIndex].tasks;
  const parent = familyOf(rows[rowIndex]);
  if (idsOf(tasks).includes(parent)) return;
  if (!canBeSubtasks(tasks)) return showToast(t("A task that has subtasks cannot become one."));
  const last = rows.findLastIndex((row) => familyOf(row) === parent);
  moveToRow(tasks, stepIndex, last + 1, parent);
}

/** The step on screen that has this task, or -1. The later tasks have no order to change. */
const stepIndexOf = (task) =>
  onScreen.sections.findIndex((section) => !section.is_later && section.tasks.includes(task));

export function indent(meant) {
  const tasks = asShown(meant);
  const stepIndex = stepIndexOf(tasks[0]);
  const rowIndex = onScreen.sections[stepIndex]?.tasks.indexOf(tasks[0]);
  if (rowIndex > 0) moveUnder(tasks, stepIndex, rowIndex - 1);
  else showToast(t("There is no task above it in its step."));
}

export const outdent = (tasks) =>
  update(tasks, [{ op: "move", parent: null }], {
    confirmation: t("Taken out of its parent"),
  });

/**
 * Move tasks up (-1) or down (1): subtasks past one sibling, and other tasks past one family. At
 * the edge of their step those cross into the next.
 */
export function moveByOneRow(meant, direction) {
  const tasks = leadersOf(asShown(meant));
  const isUp = direction < 0;
  const leadingTask = isUp ? tasks[0] : tasks.at(-1);
  const stepIndex = stepIndexOf(leadingTask);
  if (stepIndex < 0) return;
  const rows = onScreen.sections[stepIndex].tasks;
  const { parent } = leadingTask;
  if (parent && tasks.every((task) => task.parent === parent)) {
    const index = rows.indexOf(leadingTask) + direction;
    if (rows[index]?.parent === parent)
      moveToRow(tasks, stepIndex, isUp ? index : index + 1, parent);
    return;
  }
  const families = [...new Set(rows.map(familyOf))];
  const neighbour = families[families.indexOf(familyOf(leadingTask)) + direction];
  const nextStep = onScreen.sections[stepIndex + direction];
  if (neighbour) {
    const first = rows.findIndex((row) => familyOf(row) === neighbour);
    moveToRow(tasks, stepIndex, isUp ? first : first + 1);
  } else if (nextStep && !nextStep.is_later) {
    moveToRow(tasks, stepIndex + direction, isUp ? Infinity : 0);
  }
}
