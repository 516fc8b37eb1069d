// The sidebar: links to the views, and to each project's lists.

import { Dot, Icon, IconButton, Keys } from "../components/basics.js";
import { classes, html } from "../components/html.js";
import { commandOptions, openMenu } from "../components/menu.js";
import { Unsaved } from "../components/unsaved.js";
import { t } from "../core/language.js";
import { address, redirect } from "../core/route.js";
import { may, preferences, setState, state } from "../core/state.js";
import { createList } from "../tasks/lists.js";
import { draftFrom, hasUnsavedConversation } from "../uploads/conversation.js";
import { openProjects } from "../uploads/destination.js";
import { useLayoutEffect } from "../vendor/hooks.js";
import { decisionsRoute } from "../views/decisions.js";
import { showHelp } from "./help.js";
import { mayOpen } from "./offers.js";
import { openPalette } from "./palette.js";
import { SyncLine } from "./sync.js";

const closeSidebar = () => setState({ sidebarOpen: false });

function Link({ route, icon, label, count, ...rest }) {
  const isOneOfMany = ["list", "decisions"].includes(route[0]);
  const isCurrent = state.route[0] === route[0] && (!isOneOfMany || state.route[1] === route[1]);
  return html`<a href=${address(...route)} aria-current=${isCurrent ? "page" : null} draggable=${false}
    onClick=${closeSidebar} ...${rest}>
    ${icon}<span class="label">${label}</span>
    ${count > 0 && html`<span class="count">${count}</span>`}
  </a>`;
}

const ViewLink = ({ name, icon, ...rest }) =>
  mayOpen(name) &&
  html`<${Link} route=${[name]} icon=${html`<${Icon} name=${icon} />`} ...${rest} />`;

const listLink = (list) =>
  html`<${Link} key=${list.key} route=${["list", list.key]} label=${list.name} count=${list.open}
    icon=${html`<${Dot} color=${list.color} />`} data-list=${list.key} />`;

/** The lists of a project, or the person's own where `project` is null. */
function ProjectLists({ project, hasDecisions }) {
  const lists = state.lists.filter((list) => list.project === project);
  const finished = lists.filter((list) => list.finished);
  return html`<section>
    <header>
      <h2>${project ?? t("My lists")}</h2>
      ${
        may("todo:write") &&
        html`<${IconButton} icon="plus" label=${t("New list")} onClick=${() => createList(project)} />`
      }
    </header>
    <${SyncLine} project=${project} />
    ${lists.filter((list) => !list.finished).map(listLink)}
    ${
      hasDecisions &&
      html`<${Link} route=${decisionsRoute(project)} icon=${html`<${Icon} name="scale" />`}
        label=${t("Decisions")} />`
    }
    ${
      finished.length > 0 &&
      html`<details>
        <summary>${t("{n} finished", { n: finished.length })}</summary>
        ${finished.map(listLink)}
      </details>`
    }
  </section>`;
}

/** The way back to a conversation, or its review, that was left unfinished. */
const UnsavedConversation = () =>
  hasUnsavedConversation() &&
  html`<button class="unsaved-conversation" onClick=${() => draftFrom()}>
    <${Icon} name="message-square-text" /><span class="label">${t("Conversation")}</span>
    <${Unsaved} draft=${{ isUnsaved: true }} />
  </button>`;

/** The board opens on Today, which is closed to someone who has only the agenda. */
function leaveClosedStartView() {
  if (!state.route[0] && !mayOpen("today") && mayOpen("agenda")) redirect("agenda");
}

/** Someone who only files plans and ticks them off is not shown the inbox or the report. */
const isInUse = (view) => preferences.hasBeenNeeded || state.route[0] === view;

export function Sidebar({ overview }) {
  useLayoutEffect(leaveClosedStartView, [state.route]);
  const projectLists = (project) =>
    html`<${ProjectLists} key=${project} project=${project}
      hasDecisions=${overview?.with_decisions.includes(project)} />`;
  const addButton = html`<${IconButton} icon="plus" label=${t("Add")} onClick=${() => openMenu("add")} />`;
  return html`<nav class=${classes("sidebar", { open: state.sidebarOpen })}>
      <button class="palette-button" onClick=${() => openPalette()}>
        <${Icon} name="search" /><span class="label">${t("Quick find")}</span>
        <${Keys} keys="Ctrl+K" />
      </button>
      <div class="scrollable">
        ${
          isInUse("inbox") &&
          html`<${ViewLink} name="inbox" icon="inbox" label=${t("Needs you")}
            count=${overview?.needs_you} data-inbox />`
        }
        <${ViewLink} name="today" icon="star" label=${t("Today")} count=${overview?.today_count}
          data-today />
        <${ViewLink} name="agenda" icon="calendar" label=${t("Agenda")} />
        <${ViewLink} name="agents" icon="bot" label=${t("Agents")} />
        ${isInUse("report") && html`<${ViewLink} name="report" icon="clipboard-list" label=${t("Report")} />`}
        <${ViewLink} name="search" icon="search" label=${t("Search")} />
        ${openProjects().map(projectLists)}
      </div>
      <${UnsavedConversation} />
      <footer>
        <${ViewLink} name="archive" icon="archive" label=${t("Archive")} />
        ${commandOptions("add").length > 0 && addButton}
        <${IconButton} icon="keyboard" label=${t("Keyboard shortcuts")} onClick=${showHelp} />
        <${IconButton} icon="settings-2" label=${t("Settings")} onClick=${() => openMenu("settings")} />
      </footer>
    </nav>
    ${state.sidebarOpen && html`<div class="sidebar-backdrop" onClick=${closeSidebar} />`}`;
}
