// The board's entry point: it signs in, and draws the view that the address names.

import { Dialogs } from "./components/dialog.js";
import { html } from "./components/html.js";
import { QueryError } from "./components/problems.js";
import { msUntilMidnight } from "./core/dates.js";
import { keepDraftsOf } from "./core/drafts.js";
import { language } from "./core/language.js";
import { refresh, useQuery } from "./core/queries.js";
import { closePanelOnBack, markCovered, readAddress, redirect } from "./core/route.js";
import { preferences, state } from "./core/state.js";
import { isTyping } from "./core/typing.js";
import { useNeedsYouCount } from "./shell/needs-you.js";
import { Notices } from "./shell/notices.js";
import { startPage } from "./shell/page-setup.js";
import { Sidebar } from "./shell/sidebar.js";
import { connect, followLink, SignIn } from "./shell/sign-in.js";
import { SelectionBar } from "./tasks/selection-bar.js";
import { DropZone } from "./uploads/importing.js";
import { useLayoutEffect } from "./vendor/hooks.js";
import { AgendaView } from "./views/agenda.js";
import { AgentsView } from "./views/agents.js";
import { DecisionsView } from "./views/decisions.js";
import { InboxView } from "./views/inbox.js";
import { ListView } from "./views/list.js";
import { ReportView } from "./views/report.js";
import { ArchiveView, SearchView } from "./views/search.js";
import { TaskPanel } from "./views/task-panel.js";
import { TodayView } from "./views/today.js";
import "./shell/commands.js";

const VIEWS = {
  inbox: InboxView,
  today: TodayView,
  list: ListView,
  search: SearchView,
  archive: ArchiveView,
  agenda: AgendaView,
  agents: AgentsView,
  report: ReportView,
  decisions: DecisionsView,
};

/** If the address names no view, go to the first that has anything: the inbox, Today, the latest list. */
function goToStartView(overview) {
  if (state.route[0] || !overview || isTyping() || state.opened) return;
  if (overview.needs_you) redirect("inbox");
  else if (overview.today_count || overview.has_events_today) redirect("today");
  else if (overview.latest_list) redirect("list", overview.latest_list);
}

/** Below this width the panel covers the view, as in `task-panel.css`. */
const isNarrow = () => matchMedia("(max-width: 1020px)").matches;

function refreshAtMidnight() {
  if (!state.locale) return;
  const timer = setTimeout(refresh, msUntilMidnight());
  return () => clearTimeout(timer);
}

/** Someone who signs in over another gets nothing of what the page holds. */
function setLocale(locale) {
  if (state.locale && state.locale.who !== locale.who) location.reload();
  state.locale = locale;
  keepDraftsOf(locale.who);
}

function Board() {
  const locale = useQuery("locale");
  if (locale.data) setLocale(locale.data);
  const { data: overview, error } = useQuery(
    "overview",
    { language: language() },
    { keepPrevious: true },
  );
  state.lists = overview?.lists ?? [];
  state.latestList = overview?.latest_list;
  useLayoutEffect(() => goToStartView(overview), [overview, state.route]);
  useNeedsYouCount(overview);
  useLayoutEffect(refreshAtMidnight, [state.locale]);
  const isCovered = state.opened !== null && isNarrow();
  useLayoutEffect(() => markCovered(isCovered), [isCovered, state.route]);
  if (!state.locale || !(overview || error))
    return html`<${QueryError} query=${locale} /><${Notices} />`;
  const View = Object.hasOwn(VIEWS, state.route[0]) ? VIEWS[state.route[0]] : TodayView;
  return html`<${Sidebar} overview=${overview} />
    <main><${View} key=${state.route[1]} /><${SelectionBar} /></main>
    ${state.opened && html`<${TaskPanel} key=${state.opened} id=${state.opened} />`}
    <${Notices} hasNeeds=${overview?.needs_you > 0} />
    <${DropZone} />
    <${Dialogs} />`;
}

function Page() {
  useLayoutEffect(() => {
    document.documentElement.lang = language();
    document.documentElement.dataset.theme = preferences.theme;
  }, [language(), preferences.theme]);
  return state.signedIn ? html`<${Board} />` : html`<${SignIn} />`;
}

async function onNavigation() {
  const isSignInLink = location.hash.startsWith("#code=");
  await followLink();
  if (isSignInLink) refresh(); // it may be another person's
  readAddress();
  connect();
}

await onNavigation();
addEventListener("hashchange", onNavigation);
addEventListener("popstate", closePanelOnBack);
// Tasks become overdue and claims lapse without any write.
setInterval(() => {
  if (!document.hidden) refresh();
}, 60_000);

startPage(Page);
