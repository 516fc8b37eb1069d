// Dragging tasks to another row, step, column or list, or to Today.

import { today } from "../core/dates.js";
import { drag } from "../core/drag.js";
import { t } from "../core/language.js";
import { may } from "../core/refusals.js";
import { listOf, state } from "../core/state.js";
import { showToast } from "../core/toasts.js";
import { moveToColumn, moveToList, moveToRow, moveToStep, setDueDay } from "./actions.js";
import { asShown, idsOf, loaded, onScreen, targetTasks } from "./selection.js";

/** Drop on a row's upper or lower half, or on a step's heading. */
function dropInStep(dragged, dataset, half) {
  const tasks = asShown(dragged);
  const stepIndex = Number(dataset.step);
  const step = onScreen.sections[stepIndex];
  const rowIndex = idsOf(step.tasks).indexOf(dataset.task);
  const isOnHeading = rowIndex < 0;
  if (tasks.length < dragged.length) moveToStep(dragged, step.name);
  else if (isOnHeading) moveToRow(tasks, stepIndex, 0);
  else moveToRow(tasks, stepIndex, half === "lower" ? rowIndex + 1 : rowIndex);
}

function dropInColumn(tasks, name) {
  if (loaded(tasks).every((task) => task.state === name)) {
    showToast(t("Columns follow the list’s order. To change it, switch to Rows."));
  } else if (name === "waiting") {
    showToast(t("To make a task wait, open it and choose what it waits for."));
  } else {
    moveToColumn(tasks, name);
  }
}

function dropOn(tasks, { dataset }, half) {
  if ("list" in dataset) moveToList(tasks, listOf(dataset.list));
  else if ("today" in dataset) setDueDay(tasks, today());
  else if ("column" in dataset) dropInColumn(tasks, dataset.column);
  else dropInStep(tasks, dataset, half);
}

/** Drag a task from a `pointerdown`, with the rest of the selection if it is selected. */
export function dragTask(event, task) {
  if (!may("todo:write")) return;
  const tasks = state.selected.includes(task.id) ? targetTasks() : [task];
  drag(event, {
    label: tasks.length > 1 ? t("{n} selected", { n: tasks.length }) : task.text,
    targets: "[data-step], [data-list], [data-today], [data-column]",
    drop: (target, half) => dropOn(tasks, target, half),
  });
}
