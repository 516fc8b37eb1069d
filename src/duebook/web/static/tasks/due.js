// Choosing a due date. A day alone keeps a task's hour, and an hour alone keeps its day.

import { matching, pick } from "../components/picker.js";
import { addDays, asDate, dayOf, fullDate, hasTime, today } from "../core/dates.js";
import { t } from "../core/language.js";
import { call } from "../core/server.js";
import { setDue, setDueDay } from "./actions.js";
import { loaded } from "./selection.js";

/** What all these moments have in common, by `part`, or undefined. */
function shared(moments, part) {
  const parts = new Set(moments.map((moment) => moment && part(moment)));
  return parts.size === 1 ? ([...parts][0] ?? undefined) : undefined;
}

export const daysUntilMonday = () => 8 - (asDate(today()).getUTCDay() || 7);

const hourOf = (moment) => moment.slice(10, 16);

/**
 * Ask for a date. It gives `{due}` or `{due_day}`, or undefined if cancelled.
 * With `hourIsToday`, an hour alone is on this day and not on the tasks' own.
 */
export function askDue(tasks, { hourIsToday } = {}) {
  const dues = loaded(tasks).map((task) => task.due);
  const day = hourIsToday ? undefined : shared(dues, dayOf);
  const hasHours = dues.some((due) => due && hasTime(due));
  const withSharedHour = (chosen) => fullDate(chosen + (shared(dues, hourOf) ?? ""));
  const onDay = (chosen) => (hasHours || tasks.length > 1 ? { due_day: chosen } : { due: chosen });
  const withoutHour = (chosen) => ({
    label: t("No hour"),
    hint: fullDate(chosen),
    value: { due: chosen },
  });
  function inDays(label, days) {
    const chosen = addDays(today(), days);
    return { label, hint: withSharedHour(chosen), value: onDay(chosen) };
  }
  const presets = [
    inDays(t("Today"), 0),
    inDays(t("Tomorrow"), 1),
    inDays(t("Next week"), daysUntilMonday()),
    { label: t("No date"), value: { due: null } },
    ...(hasHours && day ? [withoutHour(day)] : []),
  ];
  async function options(text) {
    const named = matching(presets, text);
    if (named.length && !/\d/.test(text)) return named;
    const { moment } = await call("read-date", { text, day });
    const icon = "calendar";
    if (hasTime(moment)) return [{ label: fullDate(moment), icon, value: { due: moment } }];
    const keepingHour = { label: withSharedHour(moment), icon, value: onDay(moment) };
    return hasHours ? [keepingHour, withoutHour(moment)] : [keepingHour];
  }
  const placeholder = t("friday, tomorrow 9:30, +3d, 2027-05-04");
  return pick({ title: t("Due date"), placeholder, options });
}

export function applyDue(tasks, date) {
  if (date.due_day) setDueDay(tasks, date.due_day);
  else setDue(tasks, date.due);
}

export async function chooseDue(tasks) {
  const date = await askDue(tasks);
  if (date) applyDue(tasks, date);
}
