// The card of a reminder that is ringing.

import { Icon } from "../components/basics.js";
import { html } from "../components/html.js";
import { pick } from "../components/picker.js";
import { MINUTES_PER_DAY, relativeDate } from "../core/dates.js";
import { durationInWords } from "../core/durations.js";
import { t } from "../core/language.js";
import { call } from "../core/server.js";
import { setState, state } from "../core/state.js";
import { showRefusal } from "../core/toasts.js";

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

export const Reminder = ({ reminder: { key, title, start, missed } }) =>
  html`<div class="notification" role="alert">
    <${Icon} name="bell" />
    <div>
      <strong>${title}</strong>
      <p>${missed && `${t("Missed")} · `}${relativeDate(start)}</p>
      <button class="button" onClick=${() => snooze(key)}>${t("Snooze")}</button>
      <button class="button" onClick=${() => answerReminder("dismiss", { key })}>${t("Dismiss")}</button>
    </div>
  </div>`;
