// The Agents view: each conversation's checklist, and the history of the book.

import { Activity } from "../agents/activity.js";
import { Checklist } from "../agents/checklist.js";
import { Icon, Progress } from "../components/basics.js";
import { classes, html } from "../components/html.js";
import { EmptyState, Header, QueryError } from "../components/page.js";
import { relativeDate } from "../core/dates.js";
import { t } from "../core/language.js";
import { useQuery } from "../core/queries.js";
import { may } from "../core/refusals.js";
import { openTask } from "../tasks/selection.js";

function Conversation({ author, project, task, task_text, departed, changed_at, todos }) {
  const done = todos.filter((item) => item.status === "completed").length;
  return html`<article class="conversation">
    <header>
      <h3>${author}</h3>
      <span class=${classes("chip", { active: !departed })}>
        ${departed ? t("Inactive") : t("Active")}
      </span>
      <${Progress} done=${done} total=${todos.length} />
    </header>
    <p class="byline">${[project, relativeDate(changed_at)].filter(Boolean).join(" · ")}</p>
    ${task && html`<button class="link" onClick=${() => openTask(task)}>${task_text}</button>`}
    <${Checklist} items=${todos} />
  </article>`;
}

const conversationCard = (checklist) =>
  html`<${Conversation} key=${checklist.session} ...${checklist} />`;

function Checklists() {
  const query = useQuery("checklists");
  // In a fixed order, so that cards do not swap places as items are ticked.
  const checklists = query.data?.checklists.toSorted(
    (one, other) => one.departed - other.departed || one.session.localeCompare(other.session),
  );
  return html`<section>
    <h2>${t("Checklists")}</h2>
    <${QueryError} query=${query} />
    ${checklists?.map(conversationCard)}
    ${
      checklists?.length === 0 &&
      html`<${EmptyState} icon="bot" title=${t("No active agents")}>
        <p>${t("Each conversation's checklist appears here and updates live.")}</p>
        <code class="command">duebook connect</code>
      <//>`
    }
  </section>`;
}

export const AgentsView = () =>
  html`<${Header} title=${t("Agents")} icon=${html`<${Icon} name="bot" />`} />
    <div class="scrollable page wide" tabindex="0">
      <div class="agents">
        ${may("todo:read") && html`<${Checklists} />`}
        <section><h2>${t("Activity")}</h2><${Activity} /></section>
      </div>
    </div>`;
