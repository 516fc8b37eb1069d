// The menus that change one thing about some tasks.

import { matching, pick } from "../components/picker.js";
import { addDays, asDate, inFull, today } from "../core/dates.js";
import { t } from "../core/language.js";
import { call } from "../core/server.js";
import { REMINDER_CHOICES, reminderInWords } from "../shell/notices.js";
import { edit, moveToList, update } from "./actions.js";
import { colorOptions, listOptions } from "./lists.js";
import { findTasks, shown } from "./selection.js";

export const priorities = () => ({ high: t("High"), medium: t("Medium"), low: t("Low") });

async function choose(tasks, name, picker, editOptions) {
  const value = await pick(picker);
  if (value !== undefined) edit(tasks, { [name]: value }, editOptions);
  return value;
}

export function chooseDue(tasks) {
  const inDays = (label, days) => {
    const value = addDays(today(), days);
    return { label, hint: inFull(value), value };
  };
  const usual = [
    inDays(t("Today"), 0),
    inDays(t("Tomorrow"), 1),
    inDays(t("Next week"), 8 - (asDate(today()).getUTCDay() || 7)),
    { label: t("No date"), value: null },
  ];
  async function options(text) {
    const named = matching(usual, text);
    if (named.length && !/\d/.test(text)) return named;
    const { moment } = await call("read-date", { text });
    return [{ label: inFull(moment), icon: "calendar", value: moment }];
  }
  const placeholder = t("friday, tomorrow 9:30, +3d, 2027-05-04");
  const picker = { title: t("Due date"), placeholder, options };
  return choose(tasks, "due", picker, { said: t("Due date changed") });
}

export async function chooseReminder(tasks) {
  const undated = tasks.filter((task) => !task.due);
  // A reminder counts back from the due date.
  if (undated.length && !(await chooseDue(undated))) return;
  const options = REMINDER_CHOICES.map((value) => ({ label: reminderInWords(value), value }));
  choose(tasks, "alarm_minutes_before", { title: t("Reminder"), options });
}

export function choosePriority(tasks) {
  const options = Object.entries(priorities()).map(([value, label]) => ({ label, value }));
  options.push({ label: t("None"), value: null });
  choose(tasks, "priority", { title: t("Priority"), options });
}

export function chooseColor(tasks) {
  const options = [...colorOptions(), { label: t("None"), value: null }];
  choose(tasks, "color", { title: t("Colour"), options });
}

export async function chooseList(tasks) {
  const list = await pick({ title: t("Move to a list"), options: listOptions() });
  if (list) moveToList(tasks, list);
}

/** Offer the names in use, and whatever is typed as a new one. */
const namesOr = (names, icon) => (text) => {
  const known = [...new Set(names)].filter(Boolean).map((it) => ({ label: it, icon, value: it }));
  const typed = { label: text, icon: "plus", value: text };
  return [...matching(known, text), ...(text && !names.includes(text) ? [typed] : [])];
};

export async function chooseStep(tasks) {
  const args = { list: tasks[0].list_key, include_done: true, limit: 1000 };
  const { sections } = await call("steps", args).catch(() => shown);
  const named = namesOr(
    sections.map((step) => step.name),
    "layers",
  );
  const options = (text) => [
    ...named(text),
    ...matching([{ label: t("No step"), value: "" }], text),
  ];
  const group = await pick({ title: t("Move to a step"), placeholder: t("Name"), options });
  const said = t("Moved to {place}", { place: group || t("No step") });
  if (group !== undefined) update(tasks, [{ op: "move", group }], { said });
}

/** Add to a field that holds several values, or take from it, unless it has changed meanwhile. */
export const setAll = (task, name, values) =>
  edit([task], { [name]: values, was: { [name]: task[name] } });

export async function chooseTag(tasks) {
  const inUse = shown.sections.flatMap((section) => section.tasks.flatMap((task) => task.tags));
  const options = namesOr(inUse, "hash");
  const tag = await pick({ title: t("Add a tag"), placeholder: t("Name"), options });
  for (const task of tag ? tasks : []) setAll(task, "tags", [...new Set([...task.tags, tag])]);
}

export async function chooseDependency(tasks) {
  const isNew = ({ value }) => !tasks.some((it) => [it.id, ...it.after].includes(value.id));
  const options = async (text) =>
    (await findTasks(text, text ? null : tasks[0].list_key)).filter(isNew);
  const other = await pick({ title: t("Wait for a task"), options });
  for (const task of other ? tasks : []) setAll(task, "after", [...task.after, other.id]);
}
