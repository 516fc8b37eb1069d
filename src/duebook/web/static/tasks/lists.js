// Creating, renaming, colouring and removing lists.

import { pick } from "../components/picker.js";
import { defineCommands } from "../core/commands.js";
import { t } from "../core/language.js";
import { go } from "../core/route.js";
import { call } from "../core/server.js";
import { currentList, state } from "../core/state.js";
import { showRefusal } from "../core/toasts.js";
import { inBatches, write } from "../core/writes.js";

export function showList(key, layout) {
  if (layout === "rows") go("list", key);
  else go("list", key, layout);
}

export const listOptions = () =>
  state.lists.map((list) => ({
    label: list.name,
    hint: list.project,
    color: list.color,
    value: list,
  }));

export const colorOptions = () =>
  Object.entries({
    "#3b82f6": t("Blue"),
    "#10b981": t("Green"),
    "#f59e0b": t("Orange"),
    "#8b5cf6": t("Purple"),
    "#ec4899": t("Pink"),
    "#14b8a6": t("Teal"),
    "#ef4444": t("Red"),
    "#8b8d98": t("Grey"),
  }).map(([color, label]) => ({ label, color, value: color }));

const changeLists = (op, project) => write([["change-lists", { ops: [op], project }]]);
const editCurrentList = (fields) =>
  changeLists({ op: "list.edit", list: currentList().key, ...fields });

/** Ask for a name until `save(name)` succeeds or the person cancels. */
export async function askName(title, initial, save) {
  const options = (text) => (text ? [{ label: text, icon: "check", value: text }] : []);
  const name = await pick({ title, placeholder: t("Name"), initial, options });
  const outcome = name && (await save(name));
  return outcome?.refusal ? askName(title, name, save) : outcome;
}

export async function createList(project) {
  const created = await askName(t("New list"), "", (name) =>
    changeLists({ op: "list.create", name }, project),
  );
  if (created) go("list", created.results[0].outcomes[0].id);
}

async function recolor() {
  const color = await pick({ title: t("Colour"), options: colorOptions() });
  if (color) editCurrentList({ color });
}

/** Archive the list's tasks, then remove it. One Undo reverses both. */
async function removeCurrentList() {
  const list = currentList().key;
  const { tasks } = await call("tasks", { list, include_done: true, brief: true });
  const archiving = tasks.map((task) => ({ op: "remove", task: task.id }));
  const removal = ["change-lists", { ops: [{ op: "list.remove", list }] }];
  const confirmation = tasks.length
    ? t("List removed. Its tasks are in the archive.")
    : t("List removed");
  await write([...inBatches("update", archiving), removal], { confirmation });
}

defineCommands("list", [
  {
    label: () => t("Rename the list"),
    icon: "text-align-start",
    when: currentList,
    run: () =>
      askName(t("Rename the list"), currentList().name, (name) => editCurrentList({ name })),
  },
  { label: () => t("Change the list's colour"), icon: "palette", when: currentList, run: recolor },
  {
    label: () =>
      currentList().steps_in_order
        ? t("Let steps run in any order")
        : t("Make each step wait for the one before"),
    icon: "layers",
    when: currentList,
    run: () => editCurrentList({ steps_in_order: !currentList().steps_in_order }),
  },
  {
    label: () => t("Remove the list"),
    icon: "trash",
    when: () => currentList() && !currentList().builtin,
    run: () => removeCurrentList().catch(showRefusal),
  },
  {
    label: () => t("New list"),
    icon: "plus",
    keys: ["Shift+N"],
    run: () => createList(currentList()?.project),
  },
  {
    label: () => t("Rows or columns"),
    icon: "columns-3",
    keys: ["V"],
    when: currentList,
    run: () => showList(currentList().key, state.route[2] ? "rows" : "columns"),
  },
]);
