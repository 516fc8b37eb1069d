// The person's other calendars, as the agenda shows them: their colours, and whether they are current.

import { relativeDate } from "../core/dates.js";
import { t } from "../core/language.js";

/** The entries of an agenda, each with the `color` of its calendar. */
export function entriesOf(agenda) {
  const colors = new Map(agenda?.calendars.map(({ name, color }) => [name, color]));
  const colored = (entry) =>
    entry.calendar ? { ...entry, color: colors.get(entry.calendar) } : entry;
  return agenda?.occurrences.map(colored) ?? [];
}

/** How a calendar is doing, as a sentence. */
export function stateInWords({ state, refreshed_at }) {
  if (!refreshed_at) return state === "failing" ? t("It cannot be synced.") : t("Not fetched yet.");
  const when = relativeDate(refreshed_at);
  if (state === "failing") return t("It cannot be synced. Last refreshed: {when}.", { when });
  if (state === "stale") return t("It may be out of date. Last refreshed: {when}.", { when });
  return t("Last refreshed: {when}.", { when });
}

/** Why an entry cannot be changed here, and where it can. */
export function readOnlyInWords({ read_only, calendar: name }) {
  if (read_only === "attendees") {
    return t("It has attendees, who would be sent mail. Change it in the calendar “{name}”.", {
      name,
    });
  }
  return t("This is read-only here. Change it in the calendar “{name}”.", { name });
}
