// What every view has: a header, an empty state, and the reason when its query is refused.

import { t } from "../core/language.js";
import { explain } from "../core/refusals.js";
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

export const QueryError = ({ query: { error } }) =>
  error && html`<p class="problem" role="alert">${explain(error)}</p>`;
