// Creating, renaming, colouring and removing lists.

import { pick } from "../components/picker.js";
import { defineCommands } from "../core/commands.js";
import { t } from "../core/language.js";
import { go } from "../core/route.js";
import { currentList, state } from "../core/state.js";
import { write } from "../core/writes.js";
import { currentLayout, showLayout } from "./list-address.js";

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

/** The options are those of `write`, and the `project` of a new list. */
export const changeLists = (op, { project, ...options } = {}) =>
  write([["change-lists", { ops: [op], project }]], options);

const editList = (list, fields, options) =>
  changeLists({ op: "list.edit", list: list.key, ...fields }, options);

/** Ask for a name. It takes and gives the same as `pick`, with the typed text as the one option. */
export function askName(props) {
  const options = (text) => (text ? [{ label: text, icon: "check", value: text }] : []);
  return pick({ placeholder: t("Name"), options, ...props });
}

export async function createList(project) {
  const created = await askName({
    title: t("New list"),
    draft: "list-name.new",
    save: (name) => changeLists({ op: "list.create", name }, { project, silentRefusal: true }),
  });
  if (created) go("list", created.results[0].outcomes[0].id);
}

const rename = (list) =>
  askName({
    title: t("Rename the list"),
    draft: `list-name.${list.key}`,
    initial: list.name,
    save: (name) => editList(list, { name }, { silentRefusal: true }),
  });

async function recolor(list) {
  const color = await pick({ title: t("Colour"), options: colorOptions() });
  if (color) editList(list, { color });
}

function remove(list) {
  const confirmation =
    list.open + list.done > 0
      ? t("List removed. Its tasks are in the archive.")
      : t("List removed");
  changeLists({ op: "list.remove", list: list.key, archive_tasks: true }, { confirmation });
}

function toggleReview(list) {
  const confirmation = list.review
    ? t("What an agent finishes is done at once.")
    : t("What an agent finishes waits for your approval.");
  editList(list, { review: !list.review }, { confirmation });
}

const onCurrentList = { subject: currentList, when: currentList };

defineCommands("list", [
  { ...onCurrentList, label: () => t("Rename the list"), icon: "text-align-start", run: rename },
  { ...onCurrentList, label: () => t("Change the list's colour"), icon: "palette", run: recolor },
  {
    ...onCurrentList,
    label: () =>
      currentList()?.steps_in_order
        ? t("Let steps run in any order")
        : t("Make each step wait for the one before"),
    icon: "layers",
    run: (list) => editList(list, { steps_in_order: !list.steps_in_order }),
  },
  {
    ...onCurrentList,
    label: () =>
      currentList()?.review
        ? t("Let agents finish without review")
        : t("Review what agents finish"),
    icon: "eye",
    run: toggleReview,
  },
  {
    ...onCurrentList,
    label: () => t("Remove the list"),
    icon: "trash",
    when: () => currentList() && !currentList().builtin,
    run: remove,
  },
  {
    label: () => t("New list"),
    icon: "plus",
    keys: ["Shift+N"],
    run: () => createList(currentList()?.project),
  },
  {
    ...onCurrentList,
    label: () => t("Rows or columns"),
    icon: "columns-3",
    keys: ["V"],
    scope: "todo:read",
    run: () => showLayout(currentLayout() === "rows" ? "columns" : "rows"),
  },
  {
    ...onCurrentList,
    label: () => t("Rows or picture"),
    icon: "workflow",
    keys: ["Shift+V"],
    scope: "todo:read",
    run: () => showLayout(currentLayout() === "picture" ? "rows" : "picture"),
  },
]);
