// Renaming a step, which is only the name that some tasks of a list share.

import { defineCommands } from "../core/commands.js";
import { t } from "../core/language.js";
import { call } from "../core/server.js";
import { preferences, setPreferences } from "../core/state.js";
import { showRefusal } from "../core/toasts.js";
import { update } from "./actions.js";
import { askName } from "./lists.js";
import { targetTasks } from "./selection.js";

/** Done and archived tasks are renamed too, or reopening one would bring back the old name. */
async function rename(list, name, newName) {
  const parts = [false, true].map((archived) =>
    call("tasks", { list, archived, include_done: true, brief: true }),
  );
  const all = (await Promise.all(parts)).flatMap((part) => part.tasks);
  const tasks = all.filter((task) => task.group === name);
  const op = { op: "edit", group: newName, was: { group: name } };
  const outcome = await update(tasks, [op], { confirmation: t("Step renamed") });
  if (outcome.changed) {
    const folded = (preferences.folded[list] ?? []).map((step) => (step === name ? newName : step));
    setPreferences({ folded: { ...preferences.folded, [list]: folded } });
  }
  return outcome;
}

export const renameStep = (list, name) =>
  askName(t("Rename the step"), name, (newName) =>
    rename(list, name, newName).catch((refusal) => {
      showRefusal(refusal);
      return { refusal };
    }),
  );

defineCommands("list", [
  {
    label: () => t("Rename the step"),
    icon: "layers",
    keys: ["Shift+S"],
    when: () => targetTasks()[0]?.group,
    run: () => renameStep(targetTasks()[0].list_key, targetTasks()[0].group),
  },
]);
