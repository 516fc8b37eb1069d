// Creating, renaming, colouring and removing lists.

import { pick } from "../components/picker.js";
import { define } from "../core/commands.js";
import { t } from "../core/language.js";
import { go } from "../core/route.js";
import { call } from "../core/server.js";
import { listOf, state } from "../core/state.js";
import { complain, inBatches, write } from "../core/writes.js";

export const currentList = () => state.route[0] === "list" && listOf(state.route[1]);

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

const change = (op, project) => write([["change-lists", { ops: [op], project }]]);
const edit = (fields) => change({ op: "list.edit", list: currentList().key, ...fields });

/** Ask for a name until `save(name)` succeeds or the person gives up. */
export async function askName(title, initial, save) {
  const options = (text) => (text ? [{ label: text, icon: "check", value: text }] : []);
  const name = await pick({ title, placeholder: t("Name"), initial, options });
  const outcome = name && (await save(name));
  return outcome?.refusal ? askName(title, name, save) : outcome;
}

export async function createList(project) {
  const made = await askName(t("New list"), "", (name) =>
    change({ op: "list.create", name }, project),
  );
  if (made) go("list", made.results[0].outcomes[0].id);
}

async function recolor() {
  const color = await pick({ title: t("Colour"), options: colorOptions() });
  if (color) edit({ color });
}

/** Its tasks go to the archive first, and one undo brings all back. */
async function remove() {
  const list = currentList().key;
  const { tasks } = await call("tasks", { list, include_done: true, brief: true });
  const archiving = tasks.map((task) => ({ op: "remove", task: task.id }));
  const removal = ["change-lists", { ops: [{ op: "list.remove", list }] }];
  const said = tasks.length ? t("List removed. Its tasks are in the archive.") : t("List removed");
  await write([...inBatches("update", archiving), removal], { said });
}

define("list", [
  {
    label: () => t("Rename the list"),
    icon: "text-align-start",
    when: currentList,
    run: () => askName(t("Rename the list"), currentList().name, (name) => edit({ name })),
  },
  { label: () => t("Colour the list"), icon: "palette", when: currentList, run: recolor },
  {
    label: () =>
      currentList().steps_in_order
        ? t("Let steps run in any order")
        : t("Make each step wait for the one before"),
    icon: "layers",
    when: currentList,
    run: () => edit({ steps_in_order: !currentList().steps_in_order }),
  },
  {
    label: () => t("Remove the list"),
    icon: "trash",
    when: () => currentList() && !currentList().builtin,
    run: () => remove().catch(complain),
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
    run: () => go("list", currentList().key, ...(state.route[2] ? [] : ["columns"])),
  },
]);
