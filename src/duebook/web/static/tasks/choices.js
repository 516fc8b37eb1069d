// The menus that change one thing about some tasks.

import { matching, pick } from "../components/picker.js";
import { addDays, asDate, fullDate, today } from "../core/dates.js";
import { REMINDER_CHOICES, reminderInWords } from "../core/durations.js";
import { t } from "../core/language.js";
import { call } from "../core/server.js";
import { edit, moveToList, setDue, setValues, update } from "./actions.js";
import { findTasks } from "./find.js";
import { colorOptions, listOptions } from "./lists.js";
import { onScreen, tasksOf } from "./selection.js";

export const priorityNames = () => ({ high: t("High"), medium: t("Medium"), low: t("Low") });

async function chooseField(tasks, name, picker) {
  const value = await pick(picker);
  if (value !== undefined) edit(tasks, { [name]: value });
}

/** Ask for a due date and set it. It gives the date, null for none, or undefined if cancelled. */
export async function chooseDue(tasks) {
  const inDays = (label, days) => {
    const value = addDays(today(), days);
    return { label, hint: fullDate(value), value };
  };
  const daysUntilMonday = 8 - (asDate(today()).getUTCDay() || 7);
  const presets = [
    inDays(t("Today"), 0),
    inDays(t("Tomorrow"), 1),
    inDays(t("Next week"), daysUntilMonday),
    { label: t("No date"), value: null },
  ];
  async function options(text) {
    const named = matching(presets, text);
    if (named.length && !/\d/.test(text)) return named;
    const { moment } = await call("read-date", { text });
    return [{ label: fullDate(moment), icon: "calendar", value: moment }];
  }
  const placeholder = t("friday, tomorrow 9:30, +3d, 2027-05-04");
  const due = await pick({ title: t("Due date"), placeholder, options });
  if (due !== undefined) setDue(tasks, due);
  return due;
}

export async function chooseReminder(tasks) {
  const undated = tasks.filter((task) => !task.due);
  // A reminder counts back from the due date.
  if (undated.length && !(await chooseDue(undated))) return;
  const options = REMINDER_CHOICES.map((value) => ({ label: reminderInWords(value), value }));
  chooseField(tasks, "alarm_minutes_before", { title: t("Reminder"), options });
}

export function choosePriority(tasks) {
  const options = Object.entries(priorityNames()).map(([value, label]) => ({ label, value }));
  options.push({ label: t("None"), value: null });
  chooseField(tasks, "priority", { title: t("Priority"), options });
}

export function chooseColor(tasks) {
  const options = [...colorOptions(), { label: t("None"), value: null }];
  chooseField(tasks, "color", { title: t("Colour"), options });
}

export async function chooseList(tasks) {
  const list = await pick({ title: t("Move to a list"), options: listOptions() });
  if (list) moveToList(tasks, list);
}

/** The names in use that match the typed text, then the text itself as a new name. */
function nameOptions(names, icon, text) {
  const inUse = [...new Set(names)].filter(Boolean);
  const options = matching(
    inUse.map((name) => ({ label: name, icon, value: name })),
    text,
  );
  if (text && !inUse.includes(text)) options.push({ label: text, icon: "plus", value: text });
  return options;
}

export async function chooseStep(tasks) {
  const args = { list: tasks[0].list_key, include_done: true, limit: 1000 };
  const { sections } = await call("steps", args).catch(() => onScreen);
  const names = sections.map((step) => step.name);
  const options = (text) => [
    ...nameOptions(names, "layers", text),
    ...matching([{ label: t("No step"), value: "" }], text),
  ];
  const group = await pick({ title: t("Move to a step"), placeholder: t("Name"), options });
  const confirmation = t("Moved to {place}", { place: group || t("No step") });
  if (group !== undefined) update(tasks, [{ op: "move", group }], { confirmation });
}

export async function chooseTag(tasks) {
  const inUse = tasksOf(onScreen.sections).flatMap((task) => task.tags);
  const options = (text) => nameOptions(inUse, "hash", text);
  const tag = await pick({ title: t("Add a tag"), placeholder: t("Name"), options });
  if (!tag) return;
  for (const task of tasks) setValues(task, "tags", [...new Set([...task.tags, tag])]);
}

export async function chooseDependency(tasks) {
  const excluded = new Set(tasks.flatMap((task) => [task.id, ...task.after]));
  async function options(text) {
    // Until something is typed, the tasks of the same list are offered.
    const found = await findTasks(text, text ? null : tasks[0].list_key);
    return found.filter((option) => !excluded.has(option.value.id));
  }
  const other = await pick({ title: t("Wait for a task"), options });
  if (!other) return;
  for (const task of tasks) setValues(task, "after", [...task.after, other.id]);
}
