// What every view has: a header, and an empty state.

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
