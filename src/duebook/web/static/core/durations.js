// Lengths of time in words, for reminders and snoozing.

import { MINUTES_PER_DAY } from "./dates.js";
import { t } from "./language.js";

export function durationInWords(minutes) {
  if (minutes % MINUTES_PER_DAY === 0)
    return t("{n} day|{n} days", { n: minutes / MINUTES_PER_DAY });
  if (minutes % 60 === 0) return t("{n} hour|{n} hours", { n: minutes / 60 });
  return t("{n} minute|{n} minutes", { n: minutes });
}

/** Minutes before the start or the due date. */
export const REMINDER_CHOICES = [null, 0, 5, 15, 30, 60, MINUTES_PER_DAY];

export function reminderInWords(minutes) {
  if (minutes === null) return t("No reminder");
  return minutes ? t("{time} before", { time: durationInWords(minutes) }) : t("At the time");
}
