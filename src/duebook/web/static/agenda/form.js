// What the event form holds, and how its fields follow each other as they are typed.

import { addDays, addMinutes, asDate, dayOf, daysBetween, minutesBetween } from "../core/dates.js";
import { lastDay } from "./entries.js";

/** The value of Repeats while its own controls are shown. */
export const CUSTOM = "custom";

export const NO_CALENDAR = "none";

/** An event's fields as the form holds them, where "" is none, or the default calendar. */
const fieldsOf = (event) => ({
  title: event.title ?? "",
  all_day: event.all_day,
  start: event.start.slice(0, 16),
  end: event.end?.slice(0, 16) ?? "",
  recurrence: event.recurrence ?? "",
  alarm_minutes_before: String(event.alarm_minutes_before ?? ""),
  location: event.location ?? "",
  description: event.description ?? "",
  calendar: event.calendar ?? (event.id ? NO_CALENDAR : ""),
});

/**
 * Besides the fields, a form has:
 * - `lastStart`: the last whole start, since one that is being typed is "" at times.
 * - `hours`: the start and end from before All day was ticked.
 * - `repeat`: null, or the controls of a custom rule that were changed from `recurrence`.
 */
export function formOf(event) {
  const fields = fieldsOf(event);
  return { ...fields, lastStart: fields.start, hours: null, repeat: null };
}

export const fieldNames = (event) => Object.keys(fieldsOf(event));

export function changedFields(form, event) {
  const saved = fieldsOf(event);
  return fieldNames(event).filter((name) => form[name] !== saved[name]);
}

export const isEdited = (form, event) => changedFields(form, event).length > 0 || !!form.repeat;

/** Some of the form's fields as the book takes them, where null is none. */
export const valuesOf = (form, names) =>
  Object.fromEntries(names.map((name) => [name, form[name] === "" ? null : form[name]]));

const isWhole = (moment) => /^\d{4}-/.test(moment) && !Number.isNaN(asDate(moment).getTime());

/** The end keeps its distance from the start, unless it is before it and may be being corrected. */
function withStart(form, start) {
  if (!isWhole(start)) return { start };
  if (!isWhole(form.end) || form.end < form.lastStart) return { start, lastStart: start };
  const end = addMinutes(start, minutesBetween(form.lastStart, form.end));
  return { start, lastStart: start, end: form.all_day ? dayOf(end) : end };
}

function withAllDay(form, all_day) {
  const times = { start: form.lastStart, end: isWhole(form.end) ? form.end : "" };
  if (all_day) {
    const start = dayOf(times.start);
    return { all_day, start, lastStart: start, end: times.end && lastDay(times), hours: times };
  }
  const hours = form.hours ?? { start: `${times.start}T09:00`, end: `${times.start}T10:00` };
  const start = addDays(hours.start, daysBetween(hours.start, times.start));
  const end = hours.end && addDays(hours.end, daysBetween(lastDay(hours), lastDay(times)));
  return { all_day, start, lastStart: start, end };
}

const withRecurrence = (_, recurrence) =>
  recurrence === CUSTOM ? { repeat: {} } : { recurrence, repeat: null };

const FOLLOWERS = { start: withStart, all_day: withAllDay, recurrence: withRecurrence };

/** The form with a new value in one field, and in those that follow it. */
export const withValue = (form, name, value) => ({
  ...form,
  ...(FOLLOWERS[name]?.(form, value) ?? { [name]: value }),
});
