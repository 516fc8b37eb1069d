// Dragging an entry to another day or time, or its lower edge to another end.

import { addDays, addMinutes, daysBetween, hasTime, minutesBetween } from "../core/dates.js";
import { drag } from "../core/drag.js";
import { t } from "../core/language.js";
import { withOptimisticUpdate } from "../core/queries.js";
import { may } from "../core/state.js";
import { setDue } from "../tasks/actions.js";
import { askScope, changeEvent, settled, target } from "./changes.js";
import { entryKey, lastDay, SLOT_MINUTES } from "./entries.js";

const DEFAULT_MINUTES = 60;

/** An optimistic update that gives an entry some fields. */
const showing = (entry, fields) => (data) => {
  const update = (other) => (entryKey(other) === entryKey(entry) ? { ...other, ...fields } : other);
  return data.occurrences && { ...data, occurrences: data.occurrences.map(update) };
};

async function sendMove(entry, fields) {
  const current = await settled(entry);
  const op = { op: "edit", ...target(current), ...fields, was: { start: current.start } };
  return changeEvent(op, { confirmation: t("Event moved") });
}

/** `fields` go to the book. `expected` are the entry's fields until the book answers. */
async function reschedule(entry, fields, expected = fields) {
  if (entry.kind === "task") {
    setDue([entry], fields.start, { optimistic: showing(entry, { ...expected, end: null }) });
    return;
  }
  const scope = await askScope(entry, t("Move"));
  if (!scope) return;
  const moving = sendMove(entry, { ...scope, ...fields });
  withOptimisticUpdate(moving, showing(entry, { ...expected, moving }));
}

/** Move an entry by `amount`, where `add` is `addDays` or `addMinutes`. */
function moveBy(entry, add, amount) {
  if (!amount) return;
  const start = add(entry.start, amount);
  reschedule(entry, { start }, { start, end: entry.end && add(entry.end, amount) });
}

/** An all-day entry gets hours, and a timed one keeps its length. */
function moveIntoHours(entry, start) {
  if (!entry.all_day) return moveBy(entry, addMinutes, minutesBetween(entry.start, start));
  const end = addDays(addMinutes(start, DEFAULT_MINUTES), daysBetween(entry.start, lastDay(entry)));
  reschedule(entry, { start, end, all_day: false });
}

/** Move an entry that was picked up at one day or time slot and dropped at another. */
function move(entry, from, to) {
  if (hasTime(from) && hasTime(to)) moveBy(entry, addMinutes, minutesBetween(from, to));
  else if (hasTime(to)) moveIntoHours(entry, to);
  else if (hasTime(from)) reschedule(entry, { start: to, end: null, all_day: true });
  else moveBy(entry, addDays, daysBetween(from, to));
}

function resize(entry, lastSlot) {
  const end = addMinutes(lastSlot, SLOT_MINUTES);
  reschedule(entry, { end });
}

const momentUnder = ({ clientX, clientY }) =>
  document.elementsFromPoint(clientX, clientY).find((element) => element.dataset.at)?.dataset.at;

/** Drag an entry from a `pointerdown`. */
export function dragEntry(event, entry) {
  const from = momentUnder(event);
  if (!from || entry.read_only || !may(entry.kind === "task" ? "todo:write" : "agenda:write"))
    return;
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
