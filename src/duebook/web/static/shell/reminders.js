// The cards of the reminders that are ringing.

import { Icon } from "../components/basics.js";
import { classes, html } from "../components/html.js";
import { pick } from "../components/picker.js";
import { MINUTES_PER_DAY, relativeDate } from "../core/dates.js";
import { durationInWords } from "../core/durations.js";
import { t } from "../core/language.js";
import { call } from "../core/server.js";
import { setState, state } from "../core/state.js";
import { showRefusal } from "../core/toasts.js";
import { useState } from "../vendor/hooks.js";

function answerReminder(name, args) {
  const removeCard = () =>
    setState({ reminders: state.reminders.filter(({ key }) => key !== args.key) });
  call(`reminders/${name}`, args).then(removeCard, showRefusal);
}

async function snooze(key) {
  const options = [10, 30, 60, MINUTES_PER_DAY].map((value) => ({
    label: durationInWords(value),
    value,
  }));
  const minutes = await pick({ title: t("Snooze"), options });
  if (minutes) answerReminder("snooze", { key, minutes });
}

const Reminder = ({ reminder: { key, title, start, missed } }) =>
  html`<div class="notification reminder" role="alert">
    <${Icon} name="bell" />
    <div>
      <strong>${title}</strong>
      <p>${missed && `${t("Missed")} · `}${relativeDate(start)}</p>
      <button class="button" onClick=${() => snooze(key)}>${t("Snooze")}</button>
      <button class="button" onClick=${() => answerReminder("dismiss", { key })}>${t("Dismiss")}</button>
    </div>
  </div>`;

const reminderCard = (reminder) => html`<${Reminder} key=${reminder.key} reminder=${reminder} />`;

function dismissAll() {
  for (const { key } of state.reminders) answerReminder("dismiss", { key });
}

/** On a phone only the first card shows, until the person asks for the others. */
export function Reminders() {
  const [showsAll, setShowsAll] = useState(false);
  const otherCount = state.reminders.length - 1;
  const allReminders = html`<div class="notification all-reminders">
    <button class="link narrow-only" aria-expanded=${showsAll} onClick=${() => setShowsAll(!showsAll)}>
      ${showsAll ? t("Show fewer") : t("and {n} more", { n: otherCount })}
    </button>
    <button class="link" onClick=${dismissAll}>${t("Clear all reminders")}</button>
  </div>`;
  return html`<div class=${classes("reminders", { folded: !showsAll })}>
    ${state.reminders.map(reminderCard)} ${otherCount > 0 && allReminders}
  </div>`;
}
