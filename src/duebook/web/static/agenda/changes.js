// Changing an event, a whole series, one occurrence, or one and those after it.

import { pick } from "../components/picker.js";
import { t } from "../core/language.js";
import { write } from "../core/writes.js";
import { showRemarks } from "./remarks.js";

/**
 * Ask how much of a series is meant. It gives the arguments that say so, or undefined if cancelled.
 * `hints` explain the answers `one`, `following` and `series`. One that is null is not offered.
 */
export function askScope({ occurrence }, title, hints = {}) {
  if (!occurrence) return {};
  const options = [
    { label: t("This occurrence"), icon: "calendar", hint: hints.one, value: {} },
    {
      label: t("This and following"),
      icon: "chevron-right",
      hint: hints.following,
      value: { following: true },
    },
    { label: t("The series"), icon: "repeat", hint: hints.series, value: { whole_series: true } },
  ];
  return pick({ title, options: options.filter(({ hint }) => hint !== null) });
}

/** The arguments that name an entry. */
export const target = ({ id, occurrence }) => ({ event_id: id, occurrence });

/** As `write`, for one call to the agenda. The book's remarks join the confirmation. */
export async function writeAgenda(name, args, options) {
  const outcome = await write([[name, args]], options);
  const [result] = outcome.results;
  if (outcome.changed) showRemarks((result.added?.[0] ?? result.outcomes[0].details).remarks);
  return outcome;
}

export const changeEvent = (op, options) => writeAgenda("change-events", { ops: [op] }, options);

/**
 * An entry as the book knows it. One that was just dragged is shown before the book has answered,
 * and the answer may give it another id or key.
 */
export async function settled({ moving, ...entry }) {
  const moved = (await moving)?.results[0]?.outcomes[0];
  return moved?.ok ? { ...entry, id: moved.id, ...moved.details.opened } : entry;
}
