// Changing an event, or one occurrence of a series.

import { pick } from "../components/picker.js";
import { t } from "../core/language.js";
import { write } from "../core/writes.js";

/** Ask if an occurrence or its series is meant. It gives the arguments, or undefined if cancelled. */
export function askOccurrenceOrSeries({ id, occurrence }, title) {
  if (!occurrence) return { event_id: id };
  const options = [
    { label: t("This occurrence"), icon: "calendar", value: { event_id: id, occurrence } },
    {
      label: t("The series"),
      icon: "repeat",
      value: { event_id: id, occurrence, whole_series: true },
    },
  ];
  return pick({ title, options });
}

export const changeEvent = (op, options) => write([["change-events", { ops: [op] }]], options);
