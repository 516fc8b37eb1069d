// What the agents are in the middle of, and what everyone has done.

import { Activity } from "../agents/activity.js";
import { Empty, Header, html, Icon, Problem, Progress } from "../components/basics.js";
import { inWords } from "../core/dates.js";
import { t } from "../core/language.js";
import { useQuery } from "../core/queries.js";
import { openTask } from "../tasks/selection.js";

export function Checklist({ items }) {
  const states = { pending: t("Waiting"), in_progress: t("In progress"), completed: t("Done") };
  return html`<ul class="checklist">
    ${items.map(
      ({ status, content }) => html`<li class=${status}>
        <span class="mark" role="img" aria-label=${states[status]} />${content}
      </li>`,
    )}
  </ul>`;
}

function Conversation({ author, project, task, task_text, departed, changed_at, todos }) {
  const done = todos.filter((item) => item.status === "completed").length;
  return html`<article class="conversation">
    <header>
      <h3>${author}</h3>
      <span class="chip ${departed ? "" : "ready"}">${departed ? t("gone quiet") : t("at work")}</span>
      <${Progress} done=${done} total=${todos.length} />
    </header>
    <p class="byline">${[project, inWords(changed_at)].filter(Boolean).join(" · ")}</p>
    ${task && html`<button class="link" onClick=${() => openTask(task)}>${task_text}</button>`}
    <${Checklist} items=${todos} />
  </article>`;
}

export function Agents() {
  const query = useQuery("checklists");
  // In a fixed order, so that cards do not swap places as they advance.
  const checklists = query.data?.checklists.toSorted(
    (one, other) => one.departed - other.departed || one.session.localeCompare(other.session),
  );
  return html`<${Header} title=${t("Agents")} mark=${html`<${Icon} name="bot" />`} />
    <div class="scrolls page wide" tabindex="0">
      <div class="agents">
        <section>
          <h2>${t("Checklists")}</h2>
          <${Problem} query=${query} />
          ${checklists?.map((each) => html`<${Conversation} key=${each.session} ...${each} />`)}
          ${
            checklists?.length === 0 &&
            html`<${Empty} icon="bot" title=${t("No agent is at work")}>
              <p>${t("Each conversation's checklist shows here as it advances.")}</p>
              <code class="command">duebook connect</code>
            <//>`
          }
        </section>
        <section><h2>${t("Activity")}</h2><${Activity} /></section>
      </div>
    </div>`;
}
