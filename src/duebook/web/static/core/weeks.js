// Weeks, which begin on the day that the browser's region prefers.

import { addDays, asDate } from "./dates.js";
import { language, regionalLocale } from "./language.js";

/** By language, kept so that the days on screen do not shift under a page that is open. */
const firstDays = {};

export function weekStart(day) {
  firstDays[language()] ??= new Intl.Locale(regionalLocale()).getWeekInfo?.().firstDay ?? 1;
  const first = firstDays[language()];
  return addDays(day, -((asDate(day).getUTCDay() - first + 7) % 7));
}
