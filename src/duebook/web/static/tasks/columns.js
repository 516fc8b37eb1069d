// What dropping tasks in a column does to them.

import { t } from "../core/language.js";
import { showToast } from "../core/toasts.js";
import { update } from "./actions.js";
import { askName } from "./lists.js";
import { idsOf, loaded, onScreen } from "./selection.js";
import { approve, reject, submissionsAsRead } from "./verdicts.js";

const OPS_BY_COLUMN = {
  ready: [{ op: "complete", done: false }, { op: "release" }],
  claimed: [{ op: "complete", done: false }, { op: "claim" }],
  done: [{ op: "complete" }],
};

const isIn = (name) => (task) => task.state === name;

/** Whether a subtask is later by its parent's start, which moving it alone does not change. */
const isLaterWithParent = (task, moved) =>
  task.state === "later" && task.start !== task.not_before && !idsOf(moved).includes(task.parent);

function sendBack(tasks) {
  const options = { silentRefusal: true };
  askName({
    title: t("Reject"),
    placeholder: t("What has to change"),
    draft: `rejection.${tasks[0].id}`,
    save: (text) =>
      tasks.length === 1
        ? reject(tasks[0], text, options)
        : update(tasks, [{ op: "reject", text }], { ...options, was: submissionsAsRead(tasks) }),
  });
}

export function dropInColumn(tasks, name) {
  const known = loaded(tasks);
  const column = onScreen.sections.find((section) => section.name === name);
  if (known.every((task) => idsOf(column.tasks).includes(task.id))) {
    showToast(t("Columns follow the list’s order. To change it, switch to Rows."));
  } else if (name === "waiting") {
    showToast(t("To make a task wait, open it and choose what it waits for."));
  } else if (name === "review") {
    showToast(t("A task comes here when an agent finishes it."));
  } else if (name === "done" && tasks.length === 1 && known.some(isIn("review"))) {
    approve(tasks[0]);
  } else if (name === "ready" && known.every(isIn("review"))) {
    sendBack(tasks);
  } else if (name !== "done" && known.some(isIn("review"))) {
    showToast(t("Work in review has to be approved or rejected first."));
  } else if (name !== "done" && known.some(isIn("question"))) {
    showToast(t("This task waits for an answer. Open it to give one."));
  } else if (name === "ready" && known.some((task) => isLaterWithParent(task, tasks))) {
    showToast(t("This subtask is put off with its parent. Bring the parent back."));
  } else if (name === "ready" && known.some(isIn("later"))) {
    update(tasks, [...OPS_BY_COLUMN.ready, { op: "edit", start: null }]);
  } else {
    update(tasks, OPS_BY_COLUMN[name], { was: submissionsAsRead(tasks) });
  }
}
