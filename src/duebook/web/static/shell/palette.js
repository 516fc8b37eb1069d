// The palette, which finds any command, list or task.

import { commandOptions } from "../components/menu.js";
import { matching, pick } from "../components/picker.js";
import { groupNames } from "../core/commands.js";
import { t } from "../core/language.js";
import { go } from "../core/route.js";
import { call } from "../core/server.js";
import { listOf, may } from "../core/state.js";
import { listOptions } from "../tasks/lists.js";
import { showInItsList } from "../tasks/selection.js";

const TASKS_SHOWN = 20;

/** Open tasks are asked for apart, so that many done ones cannot crowd them out. */
async function findTasks(search) {
  const find = (include_done) =>
    call("tasks", { search, include_done, limit: TASKS_SHOWN, brief: true });
  const [open, all] = await Promise.all([find(false), find(true)]);
  return [...open.tasks.filter((task) => !task.done), ...all.tasks.filter((task) => task.done)];
}

const taskOption = (task) => ({
  label: task.text,
  icon: task.done ? "check" : null,
  hint: [task.done && t("Done"), listOf(task.list_key)?.name, task.id].filter(Boolean).join(" · "),
  value: () => showInItsList(task),
});

/** Without the server, commands and lists are still found. */
async function taskOptions(text) {
  if (!text || !may("todo:read")) return [];
  return (await findTasks(text).catch(() => [])).map(taskOption);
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
