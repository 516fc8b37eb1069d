// Drawing one entry of the agenda.

import { Icon } from "../components/basics.js";
import { openDialog } from "../components/dialog.js";
import { classes, html } from "../components/html.js";
import { today } from "../core/dates.js";
import { t } from "../core/language.js";
import { openTask } from "../core/panel.js";
import { dragEntry } from "./dragging.js";
import { editEvent } from "./editor.js";
import { hoursOn } from "./entries.js";
import { EventDetails } from "./event-details.js";

function open(entry) {
  if (entry.kind === "task") openTask(entry.id);
  else if (entry.read_only) openDialog(EventDetails, { entry });
  else editEvent(entry);
}

/** `time` is shown before the title. `shape` has more classes, each with whether it applies. */
export function Entry({ entry, time, shape, style, children, ...rest }) {
  const isTask = entry.kind === "task";
  const className = classes("entry", {
    task: isTask,
    overdue: entry.overdue,
    "all-day": entry.all_day,
    "in-calendar": entry.color,
    ...shape,
  });
  return html`<button class=${className} style=${{ ...style, "--color": entry.color }}
    title=${[entry.title, entry.calendar].filter(Boolean).join(" · ")} onClick=${() => open(entry)}
    onPointerDown=${(event) => dragEntry(event, entry)} ...${rest}>
    ${time && html`<span class="time">${time}</span>`}
    <span class="label">${entry.title}</span>
    ${children}
  </button>`;
}

/** An entry on a line of its own, with its hours on `day`, its icons and location. */
export function EntryLine({ entry, day = today() }) {
  const allDayLabel = entry.kind === "task" ? t("Due") : t("All day");
  return html`<${Entry} entry=${entry} time=${hoursOn(entry, day) ?? allDayLabel}>
    ${entry.recurrence && html`<${Icon} name="repeat" label=${t("Repeats")} />`}
    ${entry.alarm_minutes_before !== null && entry.read_only !== "subscription" && html`<${Icon} name="bell" label=${t("Reminder")} />`}
    ${entry.overdue && html`<span class="due overdue">${t("Overdue")}</span>`}
    ${entry.location && html`<span class="location label">${entry.location}</span>`}
  <//>`;
}
