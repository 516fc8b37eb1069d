// The entry point of the list inside a chat. `mcp/app_page.py` joins its modules in this order.

import "./sandbox.js";
import { Icon, IconButton } from "../components/basics.js";
import { Dialogs } from "../components/dialog.js";
import { classes, html } from "../components/html.js";
import { EmptyState } from "../components/page.js";
import { QueryError } from "../components/problems.js";
import { Toasts } from "../components/toasts.js";
import { defineCommands } from "../core/commands.js";
import { keepDraftsOf } from "../core/drafts.js";
import { language, t } from "../core/language.js";
import { useQuery } from "../core/queries.js";
import { go } from "../core/route.js";
import { listOf, state } from "../core/state.js";
import { startPage } from "../shell/page-setup.js";
import { UNDO_COMMANDS } from "../shell/undo-commands.js";
import { SelectionBar } from "../tasks/selection-bar.js";
import { InboxView } from "../views/inbox.js";
import { ListBySteps, ListHeader } from "../views/list-layouts.js";
import { TaskPanel } from "../views/task-panel.js";
import { followHost, hasOtherMode, isFullScreen, switchMode } from "./appearance.js";
import { FilingButton, findFiling, logOfFiling } from "./filing.js";
import { notify } from "./host.js";
import { outcome, show } from "./outcome.js";

/** Room for the largest plan. */
const FIRST_PAGE = 200;

/** In a list that has other tasks, the plan could be far out of sight, so it is shown alone. */
function homeRoute(wanted) {
  if (!wanted.list) return ["inbox"];
  const list = listOf(wanted.list);
  const hasOthers = list && list.open + list.done > wanted.count;
  return ["list", wanted.list, "rows", hasOthers ? `first=${wanted.first}` : ""];
}

function List({ wanted, listKey, filing }) {
  const list = listOf(listKey);
  const isOwn = listKey === wanted.list;
  const nothing = (title) => html`<${EmptyState} icon="list" title=${title} />`;
  if (isOwn && filing?.undone_by) return nothing(t("This filing was undone."));
  const isOfAnotherBook = isOwn && wanted.at && !filing;
  if (!list || isOfAnotherBook) return nothing(t("This list is not there any more."));
  return html`<${ListHeader} list=${list} />
    <${ListBySteps} key=${listKey} list=${list} firstPage=${FIRST_PAGE} />`;
}

function Footer({ wanted, listKey, needsYou, filing }) {
  const home = listOf(wanted.list);
  const link = (icon, label, ...route) =>
    html`<button class="text-button" onClick=${() => go(...route)}>
      <${Icon} name=${icon} /><span class="label">${label}</span>
    </button>`;
  const modeName = isFullScreen() ? t("Back to the chat") : t("Full screen");
  return html`<footer class="chat-footer">
    ${home && home.key !== listKey && link("chevron-left", home.name, ...homeRoute(wanted))}
    ${listKey && needsYou > 0 && link("inbox", `${t("Needs you")} · ${needsYou}`, "inbox")}
    ${listKey === wanted.list && html`<${FilingButton} filing=${filing} />`}
    ${
      hasOtherMode() &&
      html`<${IconButton} icon=${isFullScreen() ? "minimize-2" : "maximize-2"} label=${modeName}
        onClick=${switchMode} />`
    }
  </footer>`;
}

function Chat({ wanted }) {
  const locale = useQuery("locale");
  const overview = useQuery("overview", { language: language() }, { keepPrevious: true });
  const log = useQuery("log", logOfFiling(wanted));
  const missing = [locale, overview, log].filter((query) => !query.data);
  if (missing.length && state.offline) {
    const text = t("This chat cannot reach duebook. The command “duebook open” shows your lists.");
    return html`<p class="problem" role="alert">${text}</p>`;
  }
  if (missing.length)
    return html`<${QueryError} query=${missing.find(({ error }) => error) ?? {}} />`;
  keepDraftsOf(locale.data.who);
  Object.assign(state, { locale: locale.data, lists: overview.data.lists });
  if (wanted.list === undefined) wanted.list = overview.data.latest_list;
  if (!["list", "inbox"].includes(state.route[0])) state.route = homeRoute(wanted);
  const shown = { wanted, listKey: state.route[1], filing: findFiling(log.data, wanted) };
  return html`<main>
      ${shown.listKey ? html`<${List} ...${shown} />` : html`<${InboxView} />`}
      <${SelectionBar} />
      <${Footer} ...${shown} needsYou=${overview.data.needs_you} />
    </main>
    ${state.opened && html`<${TaskPanel} key=${state.opened} id=${state.opened} />`}
    <${Toasts} />
    <${Dialogs} />`;
}

/** A host may never send the result, as for an old message, so there is a way on without it. */
const NoOutcome = ({ problem }) =>
  html`<div class=${classes("no-outcome", { waiting: !problem })}>
    ${
      problem
        ? html`<p class="problem" role="alert">${problem}</p>`
        : html`<p>${t("Waiting for the agent…")}</p>`
    }
    <button class="text-button" onClick=${() => show({})}>${t("Show the latest list")}</button>
  </div>`;

function Page() {
  const { wanted, problem } = outcome;
  return wanted ? html`<${Chat} wanted=${wanted} />` : html`<${NoOutcome} problem=${problem} />`;
}

Object.assign(state, { isInChat: true, signedIn: true });
defineCommands("general", UNDO_COMMANDS);
startPage(Page);
notify("ui/notifications/initialized");
followHost();
