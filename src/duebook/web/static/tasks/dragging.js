// Dragging tasks to another row, step, column or list, or to Today.

import { today } from "../core/dates.js";
import { drag } from "../core/drag.js";
import { t } from "../core/language.js";
import { listOf, state } from "../core/state.js";
import { moveToColumn, moveToList, moveToRow, setDue } from "./actions.js";
import { idsOf, onScreen, targetTasks, tasksOf } from "./selection.js";

/** Drop on a row's upper or lower half, or on a step's heading. */
function dropInStep(dragged, dataset, half) {
  // The rows may have been redrawn during the drag, so the tasks are looked up again.
  const ids = idsOf(dragged);
  const tasks = tasksOf(onScreen.sections).filter((task) => ids.includes(task.id));
  const stepIndex = Number(dataset.step);
  const rowIndex = idsOf(onScreen.sections[stepIndex].tasks).indexOf(dataset.task);
  const isOnHeading = rowIndex < 0;
  if (isOnHeading) moveToRow(tasks, stepIndex, 0);
  else moveToRow(tasks, stepIndex, half === "lower" ? rowIndex + 1 : rowIndex);
}

function dropOn(tasks, { dataset }, half) {
  if ("list" in dataset) moveToList(tasks, listOf(dataset.list));
  else if ("today" in dataset) setDue(tasks, today());
  else if ("column" in dataset) moveToColumn(tasks, dataset.column);
  else dropInStep(tasks, dataset, half);
}

/** Drag a task from a `pointerdown`, with the rest of the selection if it is selected. */
export function dragTask(event, task) {
  const tasks = state.selected.includes(task.id) ? targetTasks() : [task];
  drag(event, {
    label: tasks.length > 1 ? t("{n} selected", { n: tasks.length }) : task.text,
    targets: "[data-step], [data-list], [data-today], [data-column]",
    drop: (target, half) => dropOn(tasks, target, half),
  });
}
