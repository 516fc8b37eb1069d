import { html, Problem } from "./components/basics.js";
import { Dialogs } from "./components/dialog.js";
import { isTyping, runKey } from "./core/commands.js";
import { language } from "./core/language.js";
import { refresh, useQuery } from "./core/queries.js";
import { readAddress, redirect } from "./core/route.js";
import { onChange, preferences, state } from "./core/state.js";
import { Notices } from "./shell/notices.js";
import { Sidebar } from "./shell/sidebar.js";
import { connect, followLink, SignIn } from "./shell/sign-in.js";
import { SelectionBar } from "./tasks/commands.js";
import { DropZone } from "./uploads/importing.js";
import { useLayoutEffect, useReducer } from "./vendor/hooks.js";
import { render } from "./vendor/preact.js";
import { Agenda } from "./views/agenda.js";
import { Agents } from "./views/agents.js";
import { Archive, List, Search, Today } from "./views/list.js";
import { Panel } from "./views/task-panel.js";

const VIEWS = {
  today: Today,
  list: List,
  search: Search,
  archive: Archive,
  agenda: Agenda,
  agents: Agents,
};

/** With no view named: Today if it has something, else the latest list, as soon as there is one. */
function leaveHome(overview) {
  if (state.route[0] || !overview || isTyping()) return;
  if (overview.today_count) redirect("today");
  else if (overview.latest_list) redirect("list", overview.latest_list);
}

function Board() {
  const locale = useQuery("locale");
  state.locale = locale.data;
  const { data: overview, error } = useQuery("overview", { language: language() }, { subject: "" });
  state.lists = overview?.lists ?? [];
  state.latestList = overview?.latest_list;
  useLayoutEffect(() => leaveHome(overview), [overview, state.route]);
  if (!state.locale || !(overview || error))
    return html`<${Problem} query=${locale} /><${Notices} />`;
  const View = Object.hasOwn(VIEWS, state.route[0]) ? VIEWS[state.route[0]] : Today;
  return html`<${Sidebar} todayCount=${overview?.today_count} />
    <main><${View} key=${state.route[1]} /><${SelectionBar} /></main>
    ${state.opened && html`<${Panel} key=${state.opened} id=${state.opened} />`}
    <${Notices} />
    <${DropZone} />
    <${Dialogs} />`;
}

function Page() {
  onChange(useReducer((draws) => draws + 1, 0)[1]);
  useLayoutEffect(() => {
    document.documentElement.lang = language();
    document.documentElement.dataset.theme = preferences.theme;
  }, [language(), preferences.theme]);
  return state.signedIn ? html`<${Board} />` : html`<${SignIn} />`;
}

async function arrive() {
  await followLink();
  readAddress();
  connect();
}

await arrive();
addEventListener("hashchange", arrive);
addEventListener("keydown", runKey);
// Days end and claims lapse without any write.
setInterval(() => document.hidden || refresh(), 60_000);

render(html`<${Page} />`, document.body);
