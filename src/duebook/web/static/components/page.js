// What every view has: a header, an empty state, and the reason when its query is refused.

import { t } from "../core/language.js";
import { setState } from "../core/state.js";
import { Icon, IconButton } from "./basics.js";
import { html } from "./html.js";

export const Header = ({ title, icon, detail, children }) =>
  html`<header class="header">
    <span class="narrow-only">
      <${IconButton} icon="menu" label=${t("Menu")} onClick=${() => setState({ sidebarOpen: true })} />
    </span>
    ${icon}
    <h1>${title}</h1>
    <span class="detail">${detail}</span>
    ${children}
  </header>`;

export const EmptyState = ({ icon, title, children }) =>
  html`<div class="empty"><${Icon} name=${icon} /><h2>${title}</h2>${children}</div>`;

export function QueryError({ query: { error } }) {
  if (!error) return null;
  const text =
    error.code === "SCOPE_DENIED" ? t("Your token does not give access to this.") : error.message;
  return html`<p class="problem" role="alert">${text}</p>`;
}
