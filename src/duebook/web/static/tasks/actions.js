// What can be done to tasks. Each action shows its likely result at once.

import { confirm } from "../components/dialog.js";
import { t } from "../core/language.js";
import { refresh } from "../core/queries.js";
import { set } from "../core/state.js";
import { inBatches, write } from "../core/writes.js";
import { idsOf, shown } from "./selection.js";

const LINGER = 800;
let lingering = null;

/** Ticked rows stay a moment, so the next tick does not land on another row. */
export const isLingering = () => lingering !== null;

function linger(time) {
  clearTimeout(lingering);
  lingering = time ? setTimeout(stopLingering, time) : null;
}

function stopLingering() {
  lingering = null;
  refresh();
}

const countDone = (tasks) => tasks.filter((task) => task.done).length;

/** A guess that passes each of `tasks`, wherever it is shown, through `change`. Null removes it. */
function guessing(tasks, change) {
  const ids = new Set(idsOf(tasks));
  const changed = (task) => (ids.has(task.id) ? change(task) : task);
  return (data) => {
    if (data.task) return { ...data, task: changed(data.task) ?? data.task };
    const within = (section) => {
      const now = section.tasks.map(changed).filter(Boolean);
      return {
        ...section,
        tasks: now,
        total: section.total + now.length - section.tasks.length,
        done: section.done + countDone(now) - countDone(section.tasks),
      };
    };
    return data.sections && { ...data, sections: data.sections.map(within) };
  };
}

const patching = (tasks, fields) => guessing(tasks, (task) => ({ ...task, ...fields }));
const removing = (tasks) => guessing(tasks, () => null);

/** Send each of `ops` for each task. */
export function update(tasks, ops, options = {}) {
  linger(options.linger);
  const all = tasks.flatMap((task) => ops.map((op) => ({ ...op, task: task.id })));
  return write(inBatches("update", all), options);
}

export const edit = (tasks, fields, options) =>
  update(tasks, [{ op: "edit", ...fields }], { guess: patching(tasks, fields), ...options });

/** The `save` of a `Field` that edits one of a task's texts. */
export const saving = (task, name) => (text, was) =>
  edit([task], { [name]: text, was: { [name]: was } }, { quiet: true });

export function complete(tasks, done = !tasks.every((task) => task.done)) {
  const n = tasks.length;
  const said = done
    ? t("Task completed|{n} tasks completed", { n })
    : t("Task reopened|{n} tasks reopened", { n });
  const guess = patching(tasks, { done });
  return update(tasks, [{ op: "complete", done }], { guess, said, linger: LINGER });
}

export const togglePin = (tasks) => edit(tasks, { pinned: !tasks.every((task) => task.pinned) });

export const toggleClaim = (tasks) =>
  update(tasks, [{ op: tasks.every((task) => task.claimed_by) ? "release" : "claim" }]);

function takeAway(tasks, op, options) {
  set({ selected: [], opened: null });
  return update(tasks, [op], { guess: removing(tasks), ...options });
}

export function archive(tasks) {
  const said = t("Task archived|{n} tasks archived", { n: tasks.length });
  return takeAway(tasks, { op: "remove" }, { said });
}

export function restore(tasks) {
  const said = t("Task restored|{n} tasks restored", { n: tasks.length });
  return takeAway(tasks, { op: "restore" }, { said });
}

export async function erase(tasks) {
  const values = { n: tasks.length, text: tasks[0].text };
  const sure = await confirm({
    title: t("Delete permanently"),
    text: t(
      "“{text}” will be erased, with no undo.|{n} tasks will be erased, with no undo.",
      values,
    ),
    action: t("Delete permanently"),
  });
  const said = t("Deleted permanently");
  if (sure) takeAway(tasks, { op: "remove", permanent: true }, { said, final: true });
}

export function moveToList(tasks, list) {
  const moving = tasks.filter((task) => task.list_key !== list.key);
  const said = t("Moved to {place}", { place: list.name });
  const guess = shown.list ? removing(moving) : patching(moving, { list_key: list.key });
  update(moving, [{ op: "move", list: list.key }], { guess, said });
}

/** Set tasks down in the step that is the `place`th on screen, above its `row`th task. */
export function moveWithin(tasks, place, row) {
  const step = shown.sections[place];
  const stays = (task) => !tasks.includes(task);
  const [above, below] = [step.tasks.slice(0, row), step.tasks.slice(row)].map((part) =>
    part.filter(stays),
  );
  const following = idsOf(tasks).includes(step.followed_by) ? null : step.followed_by;
  const moved = tasks.map((task) => ({ ...task, group: step.name || null }));
  const sections = shown.sections.map((section) => ({
    ...section,
    tasks: section === step ? [...above, ...moved, ...below] : section.tasks.filter(stays),
  }));
  const op = { op: "move", before: below[0]?.id ?? following, group: step.name };
  update(tasks, [op], { guess: (data) => data.sections && { ...data, sections } });
}

/** Move tasks one row up or down. At the edge of their step they cross into the next. */
export function nudge(tasks, direction) {
  const leader = tasks.at(direction < 0 ? 0 : -1);
  const place = shown.sections.findIndex((section) => section.tasks.includes(leader));
  if (place < 0) return;
  const rows = shown.sections[place].tasks;
  const next = rows.indexOf(leader) + direction;
  if (rows[next]) moveWithin(tasks, place, direction < 0 ? next : next + 1);
  else if (shown.sections[place + direction]) {
    moveWithin(tasks, place + direction, direction < 0 ? Infinity : 0);
  }
}

const INTO_COLUMN = {
  ready: [{ op: "complete", done: false }, { op: "release" }],
  claimed: [{ op: "complete", done: false }, { op: "claim" }],
  done: [{ op: "complete" }],
};

export const moveToColumn = (tasks, name) => update(tasks, INTO_COLUMN[name]);
