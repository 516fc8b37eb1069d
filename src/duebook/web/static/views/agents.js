// The Agents view: a card for each agent that holds a task or a checklist, and the book's history.

import { Activity } from "../agents/activity.js";
import { Checklist } from "../agents/checklist.js";
import { Branch } from "../agents/evidence.js";
import { Icon, Progress, progressOf } from "../components/basics.js";
import { classes, html } from "../components/html.js";
import { EmptyState, Header } from "../components/page.js";
import { QueryError } from "../components/problems.js";
import { relativeDate } from "../core/dates.js";
import { onMachine, t } from "../core/language.js";
import { enterTask } from "../core/panel.js";
import { useQuery } from "../core/queries.js";
import { go } from "../core/route.js";
import { may } from "../core/state.js";
import { TaskId } from "../tasks/status.js";

function statusInWords({ at_work, lapsed }) {
  if (at_work) return t("At work");
  return lapsed ? t("Gone") : t("Idle");
}

const heldTask = (task) =>
  html`<p class="held" key=${task.id}>
    <button class="link" onClick=${() => enterTask(task.id)}>${task.text}</button><${TaskId} task=${task} />
  </p>`;

function AgentCard({ agent }) {
  const { machine, project, branch, seen_at, tasks, todos } = agent;
  const name = onMachine(agent.name, machine);
  const when = relativeDate(seen_at);
  const lastCall = machine
    ? t("Last heard from: {when}", { when })
    : t("Last call: {when}", { when });
  return html`<article class="conversation" aria-label=${name}>
    <header>
      <h3>${name}</h3>
      <span class=${classes("chip", { active: agent.at_work })}>${statusInWords(agent)}</span>
      ${todos.length > 0 && html`<${Progress} ...${progressOf(todos)} />`}
    </header>
    <p class="byline">${[project, lastCall].filter(Boolean).join(" · ")}<${Branch} name=${branch} /></p>
    ${tasks.map(heldTask)}
    ${todos.length > 0 && html`<${Checklist} items=${todos} />`}
  </article>`;
}

function AgentCards() {
  const query = useQuery("agents");
  const agents = query.data?.agents;
  return html`<section>
    <header><h2>${t("Who is doing what")}</h2></header>
    <${QueryError} query=${query} />
    ${agents?.map((agent) => html`<${AgentCard} key=${agent.session} agent=${agent} />`)}
    ${
      agents?.length === 0 &&
      html`<${EmptyState} icon="bot" title=${t("No active agents")}>
        <p>${t("An agent appears here while it holds a task or a checklist.")}</p>
        <code class="command">duebook connect</code>
      <//>`
    }
  </section>`;
}

const ReportButton = () =>
  html`<button class="button with-icon" onClick=${() => go("report")}>
    <${Icon} name="clipboard-list" />${t("Report")}
  </button>`;

export const AgentsView = () =>
  html`<${Header} title=${t("Agents")} icon=${html`<${Icon} name="bot" />`}>
      ${may("todo:read") && html`<${ReportButton} />`}
    <//>
    <div class="scrollable page wide" tabindex="0">
      <div class="agents">
        ${may("todo:read") && html`<${AgentCards} />`}
        <section><${Activity} /></section>
      </div>
    </div>`;
