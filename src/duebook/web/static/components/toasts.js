// The foot of the page: the toast, and the banner that says that the server is away.

import { t } from "../core/language.js";
import { state } from "../core/state.js";
import { hideToast } from "../core/toasts.js";
import { useEffect } from "../vendor/hooks.js";
import { classes, html } from "./html.js";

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

export const Toasts = () =>
  html`<div class="toasts" role="status">
    ${state.toast && html`<${Toast} toast=${state.toast} />`}
    ${state.offline && html`<${OfflineBanner} />`}
  </div>`;
