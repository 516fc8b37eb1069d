// Showing days and instants. They come as ISO text in this browser's zone and are shown as written,
// so all arithmetic here is in UTC, where no day is longer than another.

import { region, t } from "./language.js";
import { state } from "./state.js";

const MINUTE = 60_000;
export const DAY = 24 * 60;
const formats = new Map();

export const hasTime = (moment) => moment.length > 10;
export const dayOf = (moment) => moment.slice(0, 10);
export const today = () => dayOf(state.locale.now);
export const asDate = (moment) => new Date(hasTime(moment) ? `${moment.slice(0, 16)}Z` : moment);
export const minutesBetween = (from, to) => (asDate(to) - asDate(from)) / MINUTE;
export const daysBetween = (from, to) => minutesBetween(dayOf(from), dayOf(to)) / DAY;

export function addMinutes(moment, minutes) {
  return new Date(+asDate(moment) + minutes * MINUTE).toISOString().slice(0, 16);
}

export function addDays(moment, days) {
  const later = addMinutes(moment, days * DAY);
  return hasTime(moment) ? later : dayOf(later);
}

export function format(moment, options) {
  const key = JSON.stringify([region(), options]);
  if (!formats.has(key)) {
    formats.set(key, new Intl.DateTimeFormat(region(), { ...options, timeZone: "UTC" }));
  }
  return formats.get(key).format(asDate(moment));
}

export const clock = (moment) => format(moment, { timeStyle: "short" });

function withClock(day, moment) {
  return hasTime(moment) ? `${day} ${clock(moment)}` : day;
}

/** "Tue 5 Jan 16:00": nothing is left to guess. */
export function inFull(moment) {
  const year = moment.slice(0, 4) === today().slice(0, 4) ? undefined : "numeric";
  const day = format(moment, { weekday: "short", day: "numeric", month: "short", year });
  return withClock(day, moment);
}

/** "Tomorrow 16:00" where the day has such a name. */
export function inWords(moment) {
  const name = [t("Yesterday"), t("Today"), t("Tomorrow")][daysBetween(today(), moment) + 1];
  return name ? withClock(name, moment) : inFull(moment);
}
