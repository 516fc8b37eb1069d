// What floats over the page: reminders, the last toast, and word that the server is away.

import { classes, html, Icon } from "../components/basics.js";
import { pick } from "../components/picker.js";
import { inWords } from "../core/dates.js";
import { t } from "../core/language.js";
import { call } from "../core/server.js";
import { set, state } from "../core/state.js";
import { complain } from "../core/writes.js";
import { useEffect } from "../vendor/hooks.js";
import { AppPrompt } from "./apps.js";

const TOAST_TIME = 7000;

export function lengthOfTime(minutes) {
  if (minutes % 1440 === 0) return t("{n} day|{n} days", { n: minutes / 1440 });
  if (minutes % 60 === 0) return t("{n} hour|{n} hours", { n: minutes / 60 });
  return t("{n} minute|{n} minutes", { n: minutes });
}

export const REMINDER_CHOICES = [null, 0, 5, 15, 30, 60, 1440];

export function reminderInWords(minutes) {
  if (minutes === null) return t("No reminder");
  return minutes ? t("{time} before", { time: lengthOfTime(minutes) }) : t("At the time");
}

function answer(name, args) {
  const forget = () => set({ reminders: state.reminders.filter(({ key }) => key !== args.key) });
  call(`reminders/${name}`, args).then(forget, complain);
}

async function snooze(key) {
  const options = [10, 30, 60, 1440].map((value) => ({ label: lengthOfTime(value), value }));
  const minutes = await pick({ title: t("Snooze"), options });
  if (minutes) answer("snooze", { key, minutes });
}

const Reminder = ({ reminder: { key, title, start, missed } }) =>
  html`<div class="reminder" role="alert">
    <${Icon} name="bell" />
    <div>
      <strong>${title}</strong>
      <p>${missed && `${t("Missed")} · `}${inWords(start)}</p>
      <button class="button" onClick=${() => snooze(key)}>${t("Snooze")}</button>
      <button class="button" onClick=${() => answer("dismiss", { key })}>${t("Dismiss")}</button>
    </div>
  </div>`;

function Toast({ toast }) {
  useEffect(() => {
    const timer = setTimeout(() => set({ toast: null }), TOAST_TIME * (toast.problem ? 2 : 1));
    return () => clearTimeout(timer);
  }, [toast]);
  return html`<div class=${classes("toast", { refused: toast.problem })}>
    <span>${toast.text}</span>
    ${toast.action && html`<button onClick=${toast.action.run}>${toast.action.label}</button>`}
  </div>`;
}

export const Notices = () =>
  html`<div class="reminders">
      <${AppPrompt} />
      ${state.locale && state.reminders.map((each) => html`<${Reminder} key=${each.key} reminder=${each} />`)}
    </div>
    <div class="toasts" role="status">
      ${state.toast && html`<${Toast} toast=${state.toast} />`}
      ${state.away && html`<p class="away">${t("The server is away. What you type is kept here.")}</p>`}
    </div>`;
