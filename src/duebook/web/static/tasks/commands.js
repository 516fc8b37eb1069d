// The keys and menu entries for tasks.

import { openMenu } from "../components/menu.js";
import { defineCommands } from "../core/commands.js";
import { t } from "../core/language.js";
import { enterTask } from "../core/panel.js";
import { setState, state } from "../core/state.js";
import * as actions from "./actions.js";
import * as choices from "./choices.js";
import { complete } from "./completing.js";
import { chooseDue } from "./due.js";
import * as reordering from "./reordering.js";
import { chooseRepeat } from "./repeats.js";
import {
  focusRow,
  loaded,
  moveCursor,
  onScreen,
  rowElement,
  selectAll,
  selectUpTo,
  targetTasks,
  tasksOf,
  toggleSelected,
} from "./selection.js";
import { chooseStart } from "./snooze.js";
import * as subtasks from "./subtasks.js";

export const openTaskMenu = () => openMenu("tasks");

/** A command that calls `act` with the target tasks, if it `applies` to all of them. */
const taskCommand = (label, icon, keys, act, applies = (task) => !task.archived) => ({
  label,
  icon,
  keys,
  subject: targetTasks,
  when() {
    const tasks = loaded(targetTasks());
    return tasks.length > 0 && tasks.every(applies);
  },
  run: act,
});

const forReaders = (command) => ({ ...command, scope: "todo:read" });

const always = () => true;
const isArchived = (task) => task.archived;
const canReorder = () => onScreen.list;
const toggleAtCursor = ([task]) => toggleSelected(state.cursor ?? task.id);
const keepingFocus = (move) => (tasks) => {
  move(tasks);
  queueMicrotask(() => focusRow(state.cursor)); // after the redraw
};
const moveBy = (direction) => keepingFocus((tasks) => reordering.moveByOneRow(tasks, direction));
const indent = keepingFocus(reordering.indent);
const outdent = keepingFocus(reordering.outdent);
const isOpen = (task) => !(task.done || task.archived);
const isSubtask = (task) => task.parent && !task.archived;
const canIndent = (task) => canReorder() && !task.parent;
const editInPlace = ([task]) => rowElement(task.id) && setState({ editing: task.id });
const hasRow = (task) => rowElement(task.id);

const openPanel = ([task]) => enterTask(task.id);

export function closePanel() {
  setState({ opened: null });
  focusRow(state.cursor);
}

/** Close the panel, or else clear the selection, or else the cursor. */
function closeOrDeselect() {
  if (state.opened) closePanel();
  else if (state.selected.length) setState({ selected: [], sidebarOpen: false });
  else setState({ cursor: null, sidebarOpen: false });
}

defineCommands("tasks", [
  taskCommand(() => t("Complete or reopen"), "check", ["Space"], complete),
  forReaders(taskCommand(() => t("Open the details"), "panel-right", ["Enter"], openPanel, always)),
  taskCommand(() => t("Edit the title"), "text-align-start", ["E"], editInPlace, hasRow),
  taskCommand(() => t("Due date"), "calendar", ["D"], chooseDue),
  taskCommand(() => t("Snooze until…"), "alarm-clock", ["Z"], chooseStart, isOpen),
  taskCommand(() => t("Repeats"), "repeat", ["Shift+R"], chooseRepeat, isOpen),
  taskCommand(() => t("Reminder"), "bell", ["R"], choices.chooseReminder),
  taskCommand(() => t("Pin or unpin"), "pin", ["P"], actions.togglePin),
  taskCommand(() => t("Priority"), "flag", ["!"], choices.choosePriority),
  taskCommand(() => t("Add a tag"), "hash", ["#"], choices.chooseTag),
  taskCommand(() => t("Assignee"), "at-sign", ["@"], choices.chooseAssignee),
  taskCommand(() => t("Link"), "external-link", [], choices.chooseUrl),
  taskCommand(() => t("Colour"), "palette", [], choices.chooseColor),
  taskCommand(() => t("Wait for a task"), "hourglass", ["W"], choices.chooseDependency),
  taskCommand(() => t("Claim or release"), "user", ["C"], actions.toggleClaim),
  taskCommand(() => t("Select or deselect"), "list", ["X"], toggleAtCursor, hasRow),
  taskCommand(() => t("Move to a list"), "arrow-right-left", ["M"], choices.chooseList),
  taskCommand(() => t("Move to a step"), "layers", ["S"], choices.chooseStep),
  taskCommand(() => t("Move up"), "chevron-up", ["Alt+ArrowUp"], moveBy(-1), canReorder),
  taskCommand(() => t("Move down"), "chevron-down", ["Alt+ArrowDown"], moveBy(1), canReorder),
  taskCommand(() => t("Add a subtask"), "list-tree", ["+"], subtasks.startAdding),
  taskCommand(
    () => t("Make a subtask of the task above"),
    "list-indent-increase",
    [">"],
    indent,
    canIndent,
  ),
  taskCommand(() => t("Make a subtask of…"), "corner-down-right", [], subtasks.chooseParent),
  taskCommand(() => t("Take out of its parent"), "list-indent-decrease", ["<"], outdent, isSubtask),
  taskCommand(() => t("Move to the archive"), "archive", ["Delete", "Backspace"], actions.archive),
  taskCommand(() => t("Archive with a reason"), "archive", [], choices.archiveWithReason),
  taskCommand(() => t("Restore"), "archive-arrow-up", ["U"], actions.restore, isArchived),
  taskCommand(
    () => t("Delete permanently"),
    "trash",
    ["Shift+Delete"],
    actions.deletePermanently,
    always,
  ),
]);

const hasRows = () => tasksOf(onScreen.sections).length > 0;
const rowCommand = (label, keys, run, when = hasRows) => ({ label, keys, run, when, hidden: true });

const extendSelectionBy = (step) => () => moveCursor(step, selectUpTo);
const moveCursorBy = (step) => () => moveCursor(step);

defineCommands("selection", [
  rowCommand(() => t("Next task"), ["ArrowDown", "J"], moveCursorBy(1)),
  rowCommand(() => t("Previous task"), ["ArrowUp", "K"], moveCursorBy(-1)),
  rowCommand(() => t("Fold the subtasks"), ["ArrowLeft"], subtasks.foldAtCursor, canReorder),
  rowCommand(() => t("Unfold the subtasks"), ["ArrowRight"], subtasks.unfoldAtCursor, canReorder),
  rowCommand(() => t("Select downwards"), ["Shift+ArrowDown"], extendSelectionBy(1)),
  rowCommand(() => t("Select upwards"), ["Shift+ArrowUp"], extendSelectionBy(-1)),
  rowCommand(() => t("Select all"), ["Ctrl+A"], selectAll),
  rowCommand(() => t("Close or deselect"), ["Escape"], closeOrDeselect, always),
]);
