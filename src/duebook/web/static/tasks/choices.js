// The menus that change one thing about some tasks.

import { matching, pick } from "../components/picker.js";
import { REMINDER_CHOICES, reminderInWords } from "../core/durations.js";
import { t } from "../core/language.js";
import { call } from "../core/server.js";
import { write } from "../core/writes.js";
import { archive, edit, moveToList, moveToStep, update } from "./actions.js";
import { askDue } from "./due.js";
import { findTasks } from "./find.js";
import { askName, colorOptions, listOptions } from "./lists.js";
import { idsOf, loaded, onScreen, tasksOf } from "./selection.js";

const THE_PERSON = "me";

export const assigneeName = (assignee) => (assignee === THE_PERSON ? t("You") : assignee);

export const priorityNames = () => ({ high: t("High"), medium: t("Medium"), low: t("Low") });

async function chooseField(tasks, name, picker) {
  const value = await pick(picker);
  if (value !== undefined) edit(tasks, { [name]: value });
}

/** A reminder counts back from the due date, so tasks that have none are given one with it. */
export async function chooseReminder(tasks) {
  const undated = loaded(tasks).filter((task) => !task.due);
  const date = undated.length ? await askDue(undated) : {};
  if (!date || date.due === null) return;
  const options = REMINDER_CHOICES.map((value) => ({ label: reminderInWords(value), value }));
  const minutes = await pick({ title: t("Reminder"), options });
  if (minutes === undefined) return;
  const reminder = { alarm_minutes_before: minutes };
  if (!undated.length) return edit(tasks, reminder);
  const op = (task) => ({
    op: "edit",
    task: task.id,
    ...reminder,
    ...(undated.includes(task) ? date : {}),
  });
  write([["update", { ops: tasks.map(op) }]]);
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

export function chooseStep(tasks) {
  const args = { list: tasks[0].list_key, include_done: true, limit: 1000 };
  // The dialog does not wait for these, or the first letters of the name would be shortcuts.
  const steps = call("steps", args).catch(() => onScreen);
  async function options(text) {
    const names = (await steps).sections.map((step) => step.name);
    return [
      ...nameOptions(names, "layers", text),
      ...matching([{ label: t("No step"), value: "" }], text),
    ];
  }
  const save = (group) => moveToStep(tasks, group, { silentRefusal: true });
  pick({
    title: t("Move to a step"),
    placeholder: t("A step, or a new one’s name"),
    options,
    save,
  });
}

export function chooseTag(tasks) {
  const inUse = tasksOf(onScreen.sections).flatMap((task) => task.tags);
  const options = (text) => nameOptions(inUse, "hash", text);
  const confirmation = t("Tag added|Tag added to {n} tasks", { n: tasks.length });
  const save = (tag) => update(tasks, [{ op: "tag", tag }], { confirmation, silentRefusal: true });
  pick({ title: t("Add a tag"), placeholder: t("Name"), options, save });
}

export function chooseDependency(tasks) {
  const excluded = new Set([...idsOf(tasks), ...(tasks.length === 1 ? tasks[0].after : [])]);
  async function options(text) {
    // Until something is typed, the tasks of the same list are offered.
    const found = await findTasks(text, text ? null : tasks[0].list_key);
    return found.filter((option) => !excluded.has(option.value.id));
  }
  const save = (other) => update(tasks, [{ op: "wait", after: other.id }], { silentRefusal: true });
  pick({ title: t("Wait for a task"), options, save });
}

export function chooseAssignee(tasks) {
  const labels = call("labels", {}).catch(() => ({ assignees: [] }));
  const atWork = call("agents").catch(() => ({ agents: [] }));
  const fixed = [
    { label: t("You"), hint: THE_PERSON, icon: "user", value: THE_PERSON },
    { label: t("None"), value: null },
  ];
  async function options(text) {
    const clients = (await atWork).agents.map((agent) => agent.client);
    const names = [...(await labels).assignees, ...clients];
    const others = names.filter((name) => name !== THE_PERSON);
    return [...matching(fixed, text), ...nameOptions(others, "at-sign", text)];
  }
  const save = (assignee) => edit(tasks, { assignee }, { silentRefusal: true });
  pick({ title: t("Assignee"), placeholder: t("You, or an agent’s name"), options, save });
}

/** An address that is typed without its scheme is taken to be `https`. */
export function chooseUrl(tasks) {
  function options(text) {
    if (!text) return [{ label: t("None"), value: null }];
    const url = /^[a-z][a-z\d+-]*:(?!\d)/i.test(text) ? text : `https://${text}`;
    return [{ label: url, icon: "external-link", value: url }];
  }
  pick({
    title: t("Link"),
    placeholder: "https://",
    initial: tasks.length === 1 ? (tasks[0].url ?? "") : "",
    draft: `url.${tasks[0].id}`,
    options,
    save: (url) => edit(tasks, { url }, { silentRefusal: true }),
  });
}

export const archiveWithReason = (tasks) =>
  askName({
    title: t("Archive with a reason"),
    placeholder: t("Why it is not needed"),
    draft: `archive-reason.${tasks[0].id}`,
    save: (reason) => archive(tasks, { reason, silentRefusal: true }),
  });
