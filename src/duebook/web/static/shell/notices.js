// What floats over the page: reminders, app requests, what needs the person, the toast and the offline banner.

import { classes, html } from "../components/html.js";
import { t } from "../core/language.js";
import { state } from "../core/state.js";
import { hideToast } from "../core/toasts.js";
import { useEffect } from "../vendor/hooks.js";
import { AppPrompt } from "./apps.js";
import { Arrivals } from "./needs-you.js";
import { Reminders } from "./reminders.js";

const TOAST_MS = 7000;
const ERROR_TOAST_MS = 14_000;

function Toast({ toast }) {
  useEffect(() => {
    const timer = setTimeout(hideToast, toast.isError ? ERROR_TOAST_MS : TOAST_MS);
    return () => clearTimeout(timer);
  }, [toast]);
  return html`<div class=${classes("toast", { error: toast.isError })}>
    <span>${toast.text}</span>
    ${toast.action && html`<button onClick=${toast.action.run}>${toast.action.label}</button>`}
  </div>`;
}

const OfflineBanner = () =>
  html`<p class="offline">${t("Cannot reach the server. What you type is kept here.")}</p>`;

export const Notices = ({ hasNeeds }) =>
  html`<div class="notifications">
      <${AppPrompt} />
      ${hasNeeds && html`<${Arrivals} />`}
      ${state.locale && state.reminders.length > 0 && html`<${Reminders} />`}
    </div>
    <div class="toasts" role="status">
      ${state.toast && html`<${Toast} toast=${state.toast} />`}
      ${state.offline && html`<${OfflineBanner} />`}
    </div>`;
