// Date arithmetic and formatting. A moment is a day or an instant, as ISO text in this browser's
// zone. Its offset is ignored and the arithmetic is done in UTC, where every day has 24 hours.

import { regionalLocale, t } from "./language.js";
import { state } from "./state.js";

const MS_PER_MINUTE = 60_000;
export const MINUTES_PER_DAY = 24 * 60;
const formatters = new Map();

export const hasTime = (moment) => moment.length > 10;
export const dayOf = (moment) => moment.slice(0, 10);
export const today = () => dayOf(state.locale.now);
export const asDate = (moment) => new Date(hasTime(moment) ? `${moment.slice(0, 16)}Z` : moment);
export const minutesBetween = (from, to) => (asDate(to) - asDate(from)) / MS_PER_MINUTE;
export const daysBetween = (from, to) => minutesBetween(dayOf(from), dayOf(to)) / MINUTES_PER_DAY;

/** How long the server's clock, as last read, has until the next day. */
export function msUntilMidnight() {
  const midnight = asDate(addDays(today(), 1));
  return midnight - new Date(`${state.locale.now.slice(0, 19)}Z`);
}

export function addMinutes(moment, minutes) {
  return new Date(asDate(moment).getTime() + minutes * MS_PER_MINUTE).toISOString().slice(0, 16);
}

export function addDays(moment, days) {
  const later = addMinutes(moment, days * MINUTES_PER_DAY);
  return hasTime(moment) ? later : dayOf(later);
}

export function formatDate(moment, options) {
  const key = JSON.stringify([regionalLocale(), options]);
  if (!formatters.has(key)) {
    formatters.set(key, new Intl.DateTimeFormat(regionalLocale(), { ...options, timeZone: "UTC" }));
  }
  return formatters.get(key).format(asDate(moment));
}

export const formatTime = (moment) => formatDate(moment, { timeStyle: "short" });

function withTime(day, moment) {
  return hasTime(moment) ? `${day} ${formatTime(moment)}` : day;
}

/** As in "Tue 5 Jan 16:00", with the year unless it is this one. */
export function fullDate(moment) {
  const year = moment.slice(0, 4) === today().slice(0, 4) ? undefined : "numeric";
  const day = formatDate(moment, { weekday: "short", day: "numeric", month: "short", year });
  return withTime(day, moment);
}

/** As in "Tomorrow 16:00" for the three days around today, else the full date. */
export function relativeDate(moment) {
  const namesByDistance = { "-1": t("Yesterday"), 0: t("Today"), 1: t("Tomorrow") };
  const name = namesByDistance[daysBetween(today(), moment)];
  return name ? withTime(name, moment) : fullDate(moment);
}
