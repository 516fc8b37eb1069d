// Putting tasks off: choosing the start before which they are later.

import { matching, pick } from "../components/picker.js";
import { addDays, dayOf, fullDate, hasTime, relativeDate, today } from "../core/dates.js";
import { t } from "../core/language.js";
import { call } from "../core/server.js";
import { edit, update } from "./actions.js";
import { daysUntilMonday } from "./due.js";
import { loaded } from "./selection.js";

/** The start of a task that is put off with no date. */
export const SOMEDAY = "9999-12-31";

export const startInWords = (start) => (start === SOMEDAY ? t("Someday") : relativeDate(start));

/** For the hint alone. The book moves such a due date to the start's day. */
function isDueBefore({ due }, start) {
  if (!due || start === SOMEDAY) return false;
  return hasTime(due) && hasTime(start) ? due < start : dayOf(due) < dayOf(start);
}

const movesDue = (tasks, start) => loaded(tasks).some((task) => isDueBefore(task, start));

function snooze(tasks, start) {
  const options = { silentRefusal: true };
  if (!start) return edit(tasks, { start }, { confirmation: t("Start removed"), ...options });
  const words = [t("Snoozed: {when}", { when: startInWords(start) })];
  if (movesDue(tasks, start)) words.push(t("Due date changed"));
  const confirmation = words.join(" · ");
  return update(tasks, [{ op: "snooze", until: start }], { confirmation, ...options });
}

export function chooseStart(tasks) {
  function option(label, value, date) {
    const hint = [date, movesDue(tasks, value) && t("moves the due date")];
    return { label, value, hint: hint.filter(Boolean).join(" · ") };
  }
  function inDays(label, days) {
    const day = addDays(today(), days);
    return option(label, day, fullDate(day));
  }
  const hasStart = tasks.some((task) => task.start || task.isUnloaded);
  const presets = [
    inDays(t("Tomorrow"), 1),
    inDays(t("Next week"), daysUntilMonday()),
    option(t("Someday"), SOMEDAY),
    ...(hasStart ? [{ label: t("Now"), value: null }] : []),
  ];
  async function options(text) {
    const named = presets.filter(({ label }) => matching([{ label }], text).length);
    if (named.length && !/\d/.test(text)) return named;
    const { moment } = await call("read-date", { text });
    return [{ ...option(fullDate(moment), moment), icon: "alarm-clock" }];
  }
  const placeholder = t("monday, in 2 hours, +1m, 2027-05-04");
  pick({ title: t("Snooze until…"), placeholder, options, save: (start) => snooze(tasks, start) });
}
