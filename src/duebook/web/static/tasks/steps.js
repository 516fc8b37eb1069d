// Renaming a step, which is only the name that some tasks of a list share.

import { define } from "../core/commands.js";
import { t } from "../core/language.js";
import { call } from "../core/server.js";
import { prefer, preferences } from "../core/state.js";
import { complain } from "../core/writes.js";
import { update } from "./actions.js";
import { askName } from "./lists.js";
import { targets } from "./selection.js";

/** The done and the archived go along, or they would bring the old name back. */
async function rename(list, name, group) {
  const parts = [false, true].map((archived) =>
    call("tasks", { list, archived, include_done: true, brief: true }),
  );
  const all = (await Promise.all(parts)).flatMap((part) => part.tasks);
  const tasks = all.filter((task) => task.group === name);
  const op = { op: "edit", group, was: { group: name } };
  const outcome = await update(tasks, [op], { said: t("Step renamed") });
  if (outcome.changed) {
    const folded = (preferences.folded[list] ?? []).map((it) => (it === name ? group : it));
    prefer({ folded: { ...preferences.folded, [list]: folded } });
  }
  return outcome;
}

export const renameStep = (list, name) =>
  askName(t("Rename the step"), name, (group) =>
    rename(list, name, group).catch((refusal) => {
      complain(refusal);
      return { refusal };
    }),
  );

define("list", [
  {
    label: () => t("Rename the step"),
    icon: "layers",
    keys: ["Shift+S"],
    when: () => targets()[0]?.group,
    run: () => renameStep(targets()[0].list_key, targets()[0].group),
  },
]);
