// An event that only its own calendar can change.

import { Dot, definition } from "../components/basics.js";
import { Dialog } from "../components/dialog.js";
import { html } from "../components/html.js";
import { dayOf, formatTime, fullDate } from "../core/dates.js";
import { t } from "../core/language.js";
import { readOnlyInWords } from "./calendars.js";

function timeInWords({ start, end }) {
  if (!end) return fullDate(start);
  return `${fullDate(start)} – ${dayOf(start) === dayOf(end) ? formatTime(end) : fullDate(end)}`;
}

export function EventDetails({ entry, close }) {
  const notes = [entry.occurrence && t("Repeats"), entry.free && t("Shown as free")];
  return html`<${Dialog} title=${entry.title} className="event-details" close=${close}>
    <dl tabindex="0" autofocus>
      ${definition(t("When"), [timeInWords(entry), ...notes].filter(Boolean).join(" · "))}
      ${definition(t("Calendar"), html`<${Dot} color=${entry.color} />${entry.calendar}`)}
      ${definition(t("Location"), entry.location)} ${definition(t("Description"), entry.description)}
    </dl>
    <p class="hint">${readOnlyInWords(entry)}</p>
  <//>`;
}
