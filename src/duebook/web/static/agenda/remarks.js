// The book's remarks on a write to the agenda, in the board's language.

import { formatTime, fullDate } from "../core/dates.js";
import { t } from "../core/language.js";
import { state } from "../core/state.js";
import { showToast } from "../core/toasts.js";

/** By code, a function of the remark's values. */
const REMARKS = {
  CALENDAR_BEHIND: ({ name }) => t("It reaches “{name}” at the next sync.", { name }),
  CALENDAR_HIDDEN: ({ name }) => t("It is in “{name}”, which is hidden.", { name }),
  CLASH: ({ title, others }) =>
    others
      ? t("It overlaps “{title}” and {n} more.", { title, n: others })
      : t("It overlaps “{title}”.", { title }),
  DAYS_MERGED: () => t("The series already fell on that day, so it repeats less often."),
  EXCEPTIONS_DROPPED: ({ count }) =>
    t(
      "{n} skipped or changed occurrence did not fit, and was dropped.|{n} skipped or changed occurrences did not fit, and were dropped.",
      { n: count },
    ),
  FIRST_IS_EXCEPTION: () => t("Its first occurrence stays skipped or moved."),
  HOUR_SKIPPED: ({ given, stored }) =>
    t("The clocks skip {given} that day, so it is at {stored}.", {
      given: formatTime(given),
      stored: formatTime(stored),
    }),
  HOUR_TWICE: ({ given }) =>
    t("{time} comes twice that day. This is the first.", { time: formatTime(given) }),
  IN_THE_PAST: () => t("It starts in the past."),
  NO_SUMMER_TIME: ({ zone }) => t("{zone} has no summer time.", { zone }),
  START_MOVED: ({ start }) =>
    t("The series begins on {day}.", { day: fullDate(start.slice(0, 10)) }),
  TITLE_CUT: () => t("The title was too long. It is whole in the description."),
};

/** Add remarks to the toast that confirms their write. */
export function showRemarks(remarks = []) {
  if (!remarks.length) return;
  const sentences = remarks.map(({ code, values }) => REMARKS[code](values)).join(" ");
  showToast(`${state.toast.text} · ${sentences}`, { action: state.toast.action });
}
