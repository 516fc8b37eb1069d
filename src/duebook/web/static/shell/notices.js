// What floats over the page: reminders, app requests, what needs the person, the toast and the offline banner.

import { html } from "../components/html.js";
import { Toasts } from "../components/toasts.js";
import { state } from "../core/state.js";
import { AppPrompt } from "./apps.js";
import { Arrivals } from "./needs-you.js";
import { Reminders } from "./reminders.js";

export const Notices = ({ hasNeeds }) =>
  html`<div class="notifications">
      <${AppPrompt} />
      ${hasNeeds && html`<${Arrivals} />`}
      ${state.locale && state.reminders.length > 0 && html`<${Reminders} />`}
    </div>
    <${Toasts} />`;
