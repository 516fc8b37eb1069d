// The keys and menu entries for tasks.

import { html, IconButton } from "../components/basics.js";
import { commandsOf, define } from "../core/commands.js";
import { t } from "../core/language.js";
import { set, state } from "../core/state.js";
import { openMenu } from "../shell/palette.js";
import * as actions from "./actions.js";
import * as choices from "./choices.js";
import {
  focusRow,
  idsOf,
  moveCursor,
  openTask,
  rowOf,
  selectUpTo,
  shown,
  targets,
  tasksOf,
  toggleSelected,
} from "./selection.js";

export const openTaskMenu = () => openMenu("tasks");

const onTasks = (label, icon, keys, act, applies = (task) => !task.archived) => ({
  label,
  icon,
  keys,
  when: () => targets().length > 0 && targets().every(applies),
  run: () => act(targets()),
});

const always = () => true;
const isArchived = (task) => task.archived;
const inOrder = () => shown.list;
const select = () => toggleSelected(state.cursor);
const nudging = (direction) => (tasks) => {
  actions.nudge(tasks, direction);
  queueMicrotask(() => focusRow(state.cursor)); // after the redraw
};
const editInPlace = ([task]) => set({ editing: task.id });
const hasRow = (task) => rowOf(task.id);

function openPanel([task]) {
  openTask(task.id);
  requestAnimationFrame(() => document.querySelector(".panel")?.focus());
}

export function closePanel() {
  set({ opened: null });
  focusRow(state.cursor);
}

function stepBack() {
  if (state.opened) closePanel();
  else
    set({ selected: [], sidebarOpen: false, ...(state.selected.length ? {} : { cursor: null }) });
}

define("tasks", [
  onTasks(() => t("Complete or reopen"), "check", ["Space"], actions.complete),
  onTasks(() => t("Open the details"), "panel-right", ["Enter"], openPanel, always),
  onTasks(() => t("Edit the title"), "text-align-start", ["E"], editInPlace, hasRow),
  onTasks(() => t("Due date"), "calendar", ["D"], choices.chooseDue),
  onTasks(() => t("Reminder"), "bell", ["R"], choices.chooseReminder),
  onTasks(() => t("Pin or unpin"), "pin", ["P"], actions.togglePin),
  onTasks(() => t("Priority"), "flag", ["!"], choices.choosePriority),
  onTasks(() => t("Add a tag"), "hash", ["#"], choices.chooseTag),
  onTasks(() => t("Colour"), "palette", [], choices.chooseColor),
  onTasks(() => t("Wait for a task"), "hourglass", ["W"], choices.chooseDependency),
  onTasks(() => t("Claim or release"), "user", ["C"], actions.toggleClaim),
  onTasks(() => t("Select or deselect"), "list", ["X"], select, always),
  onTasks(() => t("Move to a list"), "arrow-right-left", ["M"], choices.chooseList),
  onTasks(() => t("Move to a step"), "layers", ["S"], choices.chooseStep),
  onTasks(() => t("Move up"), "chevron-up", ["Alt+ArrowUp"], nudging(-1), inOrder),
  onTasks(() => t("Move down"), "chevron-down", ["Alt+ArrowDown"], nudging(1), inOrder),
  onTasks(() => t("Move to the archive"), "archive", ["Delete", "Backspace"], actions.archive),
  onTasks(() => t("Restore"), "archive-arrow-up", ["U"], actions.restore, isArchived),
  onTasks(() => t("Delete permanently"), "trash", ["Shift+Delete"], actions.erase, always),
]);

const hasRows = () => tasksOf(shown.sections).length > 0;
const onRows = (label, keys, run, when = hasRows) => ({ label, keys, run, when, hidden: true });
const selectAll = () => set({ selected: idsOf(tasksOf(shown.sections)) });

const extending = (step) => () => moveCursor(step, selectUpTo);
const moving = (step) => () => moveCursor(step);

define("selection", [
  onRows(() => t("Next task"), ["ArrowDown", "J"], moving(1)),
  onRows(() => t("Previous task"), ["ArrowUp", "K"], moving(-1)),
  onRows(() => t("Select downwards"), ["Shift+ArrowDown"], extending(1)),
  onRows(() => t("Select upwards"), ["Shift+ArrowUp"], extending(-1)),

  onRows(() => t("Select all"), ["Ctrl+A"], selectAll),
  onRows(() => t("Close or deselect"), ["Escape"], stepBack, always),
]);

const IN_BAR = ["check", "calendar", "arrow-right-left", "archive", "archive-arrow-up"];

export function SelectionBar() {
  if (!state.selected.length) return null;
  const offered = commandsOf("tasks").filter(({ icon, when }) => IN_BAR.includes(icon) && when());
  return html`<div class="selection-bar" role="toolbar" aria-label=${t("Selection")}>
    <span>${t("{n} selected", { n: targets().length })}</span>
    ${offered.map(
      ({ icon, label, run }) =>
        html`<${IconButton} icon=${icon} label=${label()} onClick=${run} />`,
    )}
    <${IconButton} icon="ellipsis" label=${t("More")} onClick=${openTaskMenu} />
    <${IconButton} icon="x" label=${t("Close")} onClick=${() => set({ selected: [] })} />
  </div>`;
}
