// Dragging tasks to another row, parent, step, column or list, to Later or to Today.

import { today } from "../core/dates.js";
import { drag } from "../core/drag.js";
import { t } from "../core/language.js";
import { listOf, may, state } from "../core/state.js";
import { moveToList, moveToStep, setDueDay } from "./actions.js";
import { dropInColumn } from "./columns.js";
import { canBeSubtasks, moveToRow, moveUnder } from "./reordering.js";
import { asShown, idsOf, onScreen, targetTasks } from "./selection.js";
import { chooseStart } from "./snooze.js";

/** Beside a subtask, or between a parent and its first subtask, a task joins that family. */
function parentAt(rows, rowIndex, half) {
  const row = rows[rowIndex];
  const hasSubtaskBelow = half === "lower" && rows[rowIndex + 1]?.parent === row.id;
  return hasSubtaskBelow ? row.id : row.parent;
}

/** Drop on a row's upper or lower half, inside a row, or on a step's heading. */
function dropInStep(dragged, dataset, half) {
  const tasks = asShown(dragged);
  const stepIndex = Number(dataset.step);
  const step = onScreen.sections[stepIndex];
  const rowIndex = idsOf(step.tasks).indexOf(dataset.task);
  const isOnHeading = rowIndex < 0;
  if (tasks.length < dragged.length) {
    moveToStep(dragged, step.name);
  } else if (isOnHeading) {
    moveToRow(tasks, stepIndex, 0);
  } else if (half === "inside") {
    // Dragged to the right within its own row, a task goes under the one above.
    const target = idsOf(tasks).includes(dataset.task) ? rowIndex - 1 : rowIndex;
    if (target >= 0) moveUnder(tasks, stepIndex, target);
  } else {
    const parent = canBeSubtasks(tasks) ? parentAt(step.tasks, rowIndex, half) : null;
    moveToRow(tasks, stepIndex, half === "lower" ? rowIndex + 1 : rowIndex, parent);
  }
}

function dropOn(tasks, { dataset }, half) {
  if ("list" in dataset) moveToList(tasks, listOf(dataset.list));
  else if ("today" in dataset) setDueDay(tasks, today());
  else if ("later" in dataset) chooseStart(tasks);
  else if ("column" in dataset) dropInColumn(tasks, dataset.column);
  else dropInStep(tasks, dataset, half);
}

/** Drag a task from a `pointerdown`, with the rest of the selection if it is selected. */
export function dragTask(event, task) {
  if (!may("todo:write")) return;
  const tasks = state.selected.includes(task.id) ? targetTasks() : [task];
  drag(event, {
    label: tasks.length > 1 ? t("{n} selected", { n: tasks.length }) : task.text,
    targets: "[data-step], [data-list], [data-today], [data-later], [data-column]",
    containers: canBeSubtasks(tasks) ? ".row" : null,
    drop: (target, half) => dropOn(tasks, target, half),
  });
}
