// One entry of the agenda, which is an event's occurrence or a due task, and moving it.

import { classes, html, Icon } from "../components/basics.js";
import { pick } from "../components/picker.js";
import {
  addDays,
  addMinutes,
  clock,
  dayOf,
  daysBetween,
  hasTime,
  minutesBetween,
} from "../core/dates.js";
import { drag } from "../core/drag.js";
import { t } from "../core/language.js";
import { write } from "../core/writes.js";
import { edit } from "../tasks/actions.js";
import { openTask } from "../tasks/selection.js";
import { editEvent } from "./editor.js";

export const SLOT = 30;
export const keyOf = (entry) => `${entry.id} ${entry.occurrence}`;

/** An event that ends at midnight does not reach into the next day. */
function lastDay({ start, end }) {
  return dayOf(end && hasTime(end) && end > start ? addMinutes(end, -1) : (end ?? start));
}

export const entriesOn = (entries, day) =>
  entries.filter((entry) => dayOf(entry.start) <= day && day <= lastDay(entry));

/** The arguments that say which part of its series is meant, or undefined if the person gives up. */
export function askWhich({ id, occurrence }, title) {
  if (!occurrence) return { event_id: id };
  const options = [
    { label: t("This occurrence"), icon: "calendar", value: { event_id: id, occurrence } },
    {
      label: t("The series"),
      icon: "repeat",
      value: { event_id: id, occurrence, whole_series: true },
    },
  ];
  return pick({ title, options });
}

export const changeEvent = (op, options) => write([["change-events", { ops: [op] }]], options);

/** `sent` goes to the book, and `guessed` is what the entry should then look like. */
async function move(entry, sent, guessed) {
  const replaced = (it) => (keyOf(it) === keyOf(entry) ? { ...it, ...guessed } : it);
  const guess = (data) => data.occurrences && { occurrences: data.occurrences.map(replaced) };
  if (entry.kind === "task") {
    edit([entry], { due: sent.start }, { guess, said: t("Due date changed") });
    return;
  }
  const which = await askWhich(entry, t("Move"));
  const op = { op: "edit", ...which, ...sent, was: { start: entry.start } };
  if (which) changeEvent(op, { guess, said: t("Event moved") });
}

function shift(entry, add, amount) {
  const start = add(entry.start, amount);
  if (amount) move(entry, { start }, { start, end: entry.end && add(entry.end, amount) });
}

const placeAt = ({ clientX, clientY }) =>
  document.elementsFromPoint(clientX, clientY).find((it) => it.dataset.at)?.dataset.at;

function onPointerDown(event, entry) {
  const from = placeAt(event);
  const resizing = event.target.matches(".handle");
  function drop({ dataset: { at } }) {
    if (resizing) move(entry, { end: addMinutes(at, SLOT) }, { end: addMinutes(at, SLOT) });
    else if (!hasTime(at)) shift(entry, addDays, daysBetween(from, at));
    else if (hasTime(from)) shift(entry, addMinutes, minutesBetween(from, at));
    else move(entry, { start: at, all_day: false }, { start: at, end: null, all_day: false });
  }
  if (from) drag(event, { label: entry.title, targets: resizing ? ".slot" : "[data-at]", drop });
}

/** `time` is shown before the title, and by default is the start. */
export function Entry({ entry, time = !entry.all_day && clock(entry.start), children, ...rest }) {
  const isTask = entry.kind === "task";
  return html`<button class=${classes("entry", { task: isTask, whole: entry.all_day })}
    title=${entry.title} onClick=${() => (isTask ? openTask(entry.id) : editEvent(entry))}
    onPointerDown=${(event) => onPointerDown(event, entry)} ...${rest}>
    ${time && html`<span class="time">${time}</span>`}
    <span class="label">${entry.title}</span>
    ${children}
  </button>`;
}

/** An entry with room for its hours, place and marks. */
export function Line({ entry }) {
  const hours = [entry.start, entry.end].filter(Boolean).map(clock).join(" – ");
  const wholeDay = entry.kind === "task" ? t("Due") : t("All day");
  return html`<${Entry} entry=${entry} time=${entry.all_day ? wholeDay : hours}>
    ${entry.recurrence && html`<${Icon} name="repeat" label=${t("Repeats")} />`}
    ${entry.alarm_minutes_before !== null && html`<${Icon} name="bell" label=${t("Reminder")} />`}
    ${entry.location && html`<span class="where label">${entry.location}</span>`}
  <//>`;
}
