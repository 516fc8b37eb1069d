// The agenda's entries. Each is an occurrence of an event, or a task that is due.

import {
  addMinutes,
  dayOf,
  formatTime,
  hasTime,
  MINUTES_PER_DAY,
  minutesBetween,
} from "../core/dates.js";
import { t } from "../core/language.js";

/** The length of a row in the week's grid. */
export const SLOT_MINUTES = 30;
export const entryKey = (entry) => `${entry.id} ${entry.occurrence}`;

/** An event that ends at midnight does not reach into the next day. */
export function lastDay({ start, end }) {
  if (!end) return dayOf(start);
  return dayOf(hasTime(end) && end > start ? addMinutes(end, -1) : end);
}

export const entriesOn = (entries, day) =>
  entries.filter((entry) => dayOf(entry.start) <= day && day <= lastDay(entry));

/** Whether the week shows it above the hours, not among them. */
export const fillsDays = ({ all_day, start, end }) =>
  all_day || (end !== null && minutesBetween(start, end) >= MINUTES_PER_DAY);

/** An entry's hours on one of its days, or null if it fills that day. */
export function hoursOn(entry, day) {
  if (entry.all_day) return null;
  const startsThen = dayOf(entry.start) === day;
  const endsThen = lastDay(entry) === day;
  if (startsThen && endsThen) {
    return [entry.start, entry.end].filter(Boolean).map(formatTime).join(" – ");
  }
  if (startsThen) return t("from {time}", { time: formatTime(entry.start) });
  const endsEarly = endsThen && minutesBetween(day, entry.end) < MINUTES_PER_DAY;
  return endsEarly ? t("until {time}", { time: formatTime(entry.end) }) : null;
}
