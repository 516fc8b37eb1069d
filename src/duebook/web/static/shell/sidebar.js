import { classes, Dot, html, Icon, IconButton, Keys } from "../components/basics.js";
import { t } from "../core/language.js";
import { address } from "../core/route.js";
import { set, state } from "../core/state.js";
import { createList } from "../tasks/lists.js";
import { openMenu, openPalette, showHelp } from "./palette.js";

function Link({ route, mark, label, count, ...rest }) {
  const current = route[1] ? state.route[1] === route[1] : state.route[0] === route[0];
  return html`<a href=${address(...route)} aria-current=${current ? "page" : null} draggable=${false}
    onClick=${() => set({ sidebarOpen: false })} ...${rest}>
    ${mark}<span class="label">${label}</span>
    ${count > 0 && html`<span class="count">${count}</span>`}
  </a>`;
}

const View = ({ name, icon, ...rest }) =>
  html`<${Link} route=${[name]} mark=${html`<${Icon} name=${icon} />`} ...${rest} />`;

const listLink = (list) =>
  html`<${Link} key=${list.key} route=${["list", list.key]} label=${list.name} count=${list.open}
    mark=${html`<${Dot} color=${list.color} />`} data-list=${list.key} />`;

function Owner({ project }) {
  const lists = state.lists.filter((list) => list.project === project);
  const finished = lists.filter((list) => list.finished);
  return html`<section>
    <header>
      <h2>${project ?? t("My lists")}</h2>
      <${IconButton} icon="plus" label=${t("New list")} onClick=${() => createList(project)} />
    </header>
    ${lists.filter((list) => !list.finished).map(listLink)}
    ${
      finished.length > 0 &&
      html`<details>
        <summary>${t("{n} finished", { n: finished.length })}</summary>
        ${finished.map(listLink)}
      </details>`
    }
  </section>`;
}

export function Sidebar({ todayCount }) {
  const projects = [...new Set(state.lists.map((list) => list.project))];
  projects.sort((one, other) => (one === null) - (other === null));
  return html`<nav class=${classes("sidebar", { open: state.sidebarOpen })}>
      <button class="find" onClick=${() => openPalette()}>
        <${Icon} name="search" /><span class="label">${t("Find or do")}</span>
        <${Keys} keys="Ctrl+K" />
      </button>
      <div class="scrolls">
        <${View} name="today" icon="star" label=${t("Today")} count=${todayCount} data-today />
        <${View} name="agenda" icon="calendar" label=${t("Agenda")} />
        <${View} name="agents" icon="bot" label=${t("Agents")} />
        ${projects.map((project) => html`<${Owner} key=${project} project=${project} />`)}
      </div>
      <footer>
        <${View} name="archive" icon="archive" label=${t("Archive")} />
        <${IconButton} icon="plus" label=${t("Add")} onClick=${() => openMenu("add")} />
        <${IconButton} icon="keyboard" label=${t("Keyboard shortcuts")} onClick=${showHelp} />
        <${IconButton} icon="settings-2" label=${t("Settings")} onClick=${() => openMenu("settings")} />
      </footer>
    </nav>
    ${state.sidebarOpen && html`<div class="scrim" onClick=${() => set({ sidebarOpen: false })} />`}`;
}
