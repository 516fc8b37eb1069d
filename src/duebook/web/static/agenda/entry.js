// Drawing one entry of the agenda.

import { Icon } from "../components/basics.js";
import { classes, html } from "../components/html.js";
import { formatTime } from "../core/dates.js";
import { t } from "../core/language.js";
import { openTask } from "../tasks/selection.js";
import { dragEntry } from "./dragging.js";
import { editEvent } from "./editor.js";

/** `time` is shown before the title, and by default is the start. */
export function Entry({
  entry,
  time = !entry.all_day && formatTime(entry.start),
  children,
  ...rest
}) {
  const isTask = entry.kind === "task";
  const className = classes("entry", {
    task: isTask,
    overdue: entry.overdue,
    "all-day": entry.all_day,
  });
  return html`<button class=${className}
    title=${entry.title} onClick=${() => (isTask ? openTask(entry.id) : editEvent(entry))}
    onPointerDown=${(event) => dragEntry(event, entry)} ...${rest}>
    ${time && html`<span class="time">${time}</span>`}
    <span class="label">${entry.title}</span>
    ${children}
  </button>`;
}

/** An entry on a line of its own, with its hours, icons and location. */
export function EntryLine({ entry }) {
  const hours = [entry.start, entry.end].filter(Boolean).map(formatTime).join(" – ");
  const allDayLabel = entry.kind === "task" ? t("Due") : t("All day");
  return html`<${Entry} entry=${entry} time=${entry.all_day ? allDayLabel : hours}>
    ${entry.recurrence && html`<${Icon} name="repeat" label=${t("Repeats")} />`}
    ${entry.alarm_minutes_before !== null && html`<${Icon} name="bell" label=${t("Reminder")} />`}
    ${entry.overdue && html`<span class="due overdue">${t("Overdue")}</span>`}
    ${entry.location && html`<span class="location label">${entry.location}</span>`}
  <//>`;
}
