// An agent's checklist, in its card and in the panel of the task that it belongs to.

import { html } from "../components/html.js";
import { t } from "../core/language.js";

export function Checklist({ items }) {
  const statusNames = {
    pending: t("Pending"),
    in_progress: t("Under way"),
    completed: t("Done"),
  };
  return html`<ul class="checklist">
    ${items.map(
      ({ status, content }) => html`<li class=${status}>
        <span class="status-mark" role="img" aria-label=${statusNames[status]} />${content}
      </li>`,
    )}
  </ul>`;
}
