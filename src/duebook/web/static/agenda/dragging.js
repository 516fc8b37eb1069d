// Dragging an entry to another day or time, or its lower edge to another end.

import { addDays, addMinutes, daysBetween, hasTime, minutesBetween } from "../core/dates.js";
import { drag } from "../core/drag.js";
import { t } from "../core/language.js";
import { setDue } from "../tasks/actions.js";
import { askOccurrenceOrSeries, changeEvent } from "./changes.js";
import { entryKey, SLOT_MINUTES } from "./entries.js";

/** `fields` go to the book. `expected` are the entry's fields until the book answers. */
async function reschedule(entry, fields, expected) {
  const updateEntry = (other) =>
    entryKey(other) === entryKey(entry) ? { ...other, ...expected } : other;
  const optimistic = (data) =>
    data.occurrences && { occurrences: data.occurrences.map(updateEntry) };
  if (entry.kind === "task") {
    setDue([entry], fields.start, { optimistic });
    return;
  }
  const target = await askOccurrenceOrSeries(entry, t("Move"));
  if (!target) return;
  const op = { op: "edit", ...target, ...fields, was: { start: entry.start } };
  changeEvent(op, { optimistic, confirmation: t("Event moved") });
}

/** Move an entry by `amount`, where `add` is `addDays` or `addMinutes`. */
function moveBy(entry, add, amount) {
  if (!amount) return;
  const start = add(entry.start, amount);
  reschedule(entry, { start }, { start, end: entry.end && add(entry.end, amount) });
}

/** Move an entry that was picked up at one day or time slot and dropped at another. */
function move(entry, from, to) {
  if (!hasTime(to)) moveBy(entry, addDays, daysBetween(from, to));
  else if (hasTime(from)) moveBy(entry, addMinutes, minutesBetween(from, to));
  else reschedule(entry, { start: to, all_day: false }, { start: to, end: null, all_day: false });
}

function resize(entry, lastSlot) {
  const end = addMinutes(lastSlot, SLOT_MINUTES);
  reschedule(entry, { end }, { end });
}

const momentUnder = ({ clientX, clientY }) =>
  document.elementsFromPoint(clientX, clientY).find((element) => element.dataset.at)?.dataset.at;

/** Drag an entry from a `pointerdown`. */
export function dragEntry(event, entry) {
  const from = momentUnder(event);
  if (!from) return;
  const label = entry.title;
  if (event.target.matches(".resize-handle")) {
    drag(event, { label, targets: ".slot", drop: (slot) => resize(entry, slot.dataset.at) });
  } else {
    drag(event, {
      label,
      targets: "[data-at]",
      drop: (cell) => move(entry, from, cell.dataset.at),
    });
  }
}
