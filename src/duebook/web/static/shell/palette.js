// The palette, which finds any command, list or task.

import { commandOptions } from "../components/menu.js";
import { matching, pick } from "../components/picker.js";
import { groupNames } from "../core/commands.js";
import { t } from "../core/language.js";
import { go } from "../core/route.js";
import { findTasks } from "../tasks/find.js";
import { listOptions } from "../tasks/lists.js";
import { showInItsList } from "../tasks/selection.js";

async function taskOptions(text) {
  const found = text ? await findTasks(text).catch(() => []) : [];
  return found.map((option) => ({ ...option, value: () => showInItsList(option.value) }));
}

export async function openPalette() {
  const commands = Object.keys(groupNames()).flatMap(commandOptions);
  const lists = listOptions().map((option) => ({
    ...option,
    value: () => go("list", option.value.key),
  }));
  const run = await pick({
    title: t("Quick find"),
    placeholder: t("A command, list or task"),
    options: async (text) => [
      ...matching([...commands, ...lists], text),
      ...(await taskOptions(text)),
    ],
  });
  run?.();
}
