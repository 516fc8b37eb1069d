// The agenda's entries. Each is an occurrence of an event, or a task that is due.

import { addMinutes, dayOf, hasTime } from "../core/dates.js";

/** The length of a row in the week's grid. */
export const SLOT_MINUTES = 30;
export const entryKey = (entry) => `${entry.id} ${entry.occurrence}`;

/** An event that ends at midnight does not reach into the next day. */
function lastDay({ start, end }) {
  if (!end) return dayOf(start);
  return dayOf(hasTime(end) && end > start ? addMinutes(end, -1) : end);
}

export const entriesOn = (entries, day) =>
  entries.filter((entry) => dayOf(entry.start) <= day && day <= lastDay(entry));
