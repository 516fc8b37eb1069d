// Weeks, which begin on the day that the browser's region prefers.

import { addDays, asDate } from "../core/dates.js";
import { regionalLocale } from "../core/language.js";

export function weekStart(day) {
  const first = new Intl.Locale(regionalLocale()).getWeekInfo?.().firstDay ?? 1;
  return addDays(day, -((asDate(day).getUTCDay() - first + 7) % 7));
}
