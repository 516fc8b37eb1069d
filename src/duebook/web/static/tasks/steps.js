// Renaming a step, which is only the name that some tasks of a list share.

import { defineCommands } from "../core/commands.js";
import { t } from "../core/language.js";
import { preferences, setPreferences } from "../core/state.js";
import { askName, changeLists } from "./lists.js";
import { targetTasks } from "./selection.js";

export const foldedSteps = (list) => preferences.folded[list] ?? [];

export const setFoldedSteps = (list, names) =>
  setPreferences({ folded: { ...preferences.folded, [list]: names } });

async function rename(list, step, name) {
  const op = { op: "step.rename", list, step, name };
  const outcome = await changeLists(op, { confirmation: t("Step renamed"), silentRefusal: true });
  if (outcome.changed) {
    setFoldedSteps(
      list,
      foldedSteps(list).map((folded) => (folded === step ? name : folded)),
    );
  }
  return outcome;
}

export const renameStep = (list, step) =>
  askName({
    title: t("Rename the step"),
    draft: `step-name.${list}.${step}`,
    initial: step,
    save: (name) => rename(list, step, name),
  });

defineCommands("list", [
  {
    label: () => t("Rename the step"),
    icon: "layers",
    keys: ["Shift+S"],
    subject: () => targetTasks()[0],
    when: () => targetTasks()[0]?.group,
    run: (task) => renameStep(task.list_key, task.group),
  },
]);
