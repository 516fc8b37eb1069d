// The report: what was done, what is under way, what needs the person, and what was filed.

import { Branch, Commits } from "../agents/evidence.js";
import { Icon, SegmentedControl } from "../components/basics.js";
import { Dialog, openDialog } from "../components/dialog.js";
import { html } from "../components/html.js";
import { EmptyState, Header } from "../components/page.js";
import { QueryError } from "../components/problems.js";
import { addDays, relativeDate, today } from "../core/dates.js";
import { authorName, t } from "../core/language.js";
import { enterTask } from "../core/panel.js";
import { untilCurrent, useQuery } from "../core/queries.js";
import { address } from "../core/route.js";
import { listPathOf, preferences, projectNames, setPreferences, state } from "../core/state.js";
import { showToast } from "../core/toasts.js";
import { needInWords } from "../inbox/need.js";
import { Claim, TaskId } from "../tasks/status.js";
import { useLayoutEffect, useState } from "../vendor/hooks.js";

/** Coming back within this time is the same look, so that a reload does not empty the report. */
const SAME_LOOK_MS = 10 * 60_000;
/** Each report runs git for the finished tasks, and busy agents write many times a second. */
const REST_MS = 3000;
const DAY_MS = 24 * 60 * 60_000;
const DAYS_BACK = { today: 0, yesterday: 1, week: 6 };

function endOfLastLook() {
  const { since, at } = preferences.lastReport ?? {};
  const now = new Date(state.locale.now);
  if (!at) return new Date(now - DAY_MS).toISOString();
  return now - new Date(at) < SAME_LOOK_MS ? since : at;
}

function DoneDetails({ task, caveats }) {
  const byline = [task.done_by && authorName(task.done_by), relativeDate(task.done_at)];
  return html`<p class="byline">${byline.filter(Boolean).join(" · ")}<${Branch} name=${task.branch} /></p>
    ${task.summary && html`<p class="quoted">${task.summary}</p>`}
    <${Commits} commits=${task.commits ?? []} />
    ${caveats[task.id] && html`<p class="hint">${t("Its commits are uncertain. Open it to see why.")}</p>`}`;
}

const ClaimDetails = ({ task }) =>
  html`<p class="byline"><${Claim} task=${task} /><${Branch} name=${task.branch} /></p>`;

const NeedDetails = ({ task }) =>
  html`<p class="byline">${needInWords(task)}</p>
    ${task.question && html`<p class="quoted">${task.question.text}</p>`}`;

function Section({ title, tasks, total, Details, children, ...shared }) {
  if (!tasks.length) return null;
  const n = total - tasks.length;
  const entry = (task) =>
    html`<li key=${task.id} aria-current=${state.opened === task.id}>
      <p class="entry-title">
        <button onClick=${() => enterTask(task.id)}>${task.text}</button>
        <span class="hint label">${listPathOf(task)}</span>
        <${TaskId} task=${task} />
      </p>
      ${Details && html`<${Details} task=${task} ...${shared} />`}
    </li>`;
  return html`<section aria-label=${title}>
    <div class="heading"><h2>${title}</h2><span class="count">${total}</span>${children}</div>
    <ul>${tasks.map(entry)}</ul>
    ${n > 0 && html`<p class="hint">${t("and {n} more", { n })}</p>`}
  </section>`;
}

function Sections({ report: { done, in_progress, needs_you, filed, totals, caveats } }) {
  const elsewhere = new Set([...done, ...in_progress, ...needs_you].map((task) => task.id));
  const onlyFiled = filed.filter((task) => !elsewhere.has(task.id));
  if (!(elsewhere.size || filed.length)) {
    return html`<${EmptyState} icon="clipboard-list" title=${t("Nothing has happened in this time")} />`;
  }
  return html`<${Section} title=${t("Done")} tasks=${done} total=${totals.done} Details=${DoneDetails}
      caveats=${caveats} />
    <${Section} title=${t("Claimed")} tasks=${in_progress} total=${totals.in_progress}
      Details=${ClaimDetails} />
    <${Section} title=${t("Needs you")} tasks=${needs_you} total=${totals.needs_you} Details=${NeedDetails}>
      <a class="link" href=${address("inbox")}>${t("Show")}</a>
    <//>
    <${Section} title=${t("Newly filed")} tasks=${onlyFiled}
      total=${totals.filed - (filed.length - onlyFiled.length)} />`;
}

const CopyByHand = ({ markdown, close }) =>
  html`<${Dialog} title=${t("Copy as Markdown")} className="copy-by-hand" close=${close}>
    <p>${t("The browser keeps its clipboard from this page. Copy the text yourself.")}</p>
    <textarea readonly autofocus rows="12" aria-label=${t("Report")} value=${markdown}
      onFocus=${(event) => event.target.select()} />
  <//>`;

/** Browsers give a page that is served over plain HTTP no clipboard. */
async function copyAsMarkdown(query) {
  if (!(await untilCurrent(query))) return;
  const { markdown } = query.data;
  try {
    await navigator.clipboard.writeText(markdown);
    showToast(t("Copied as Markdown"));
  } catch {
    openDialog(CopyByHand, { markdown });
  }
}

const ProjectChoice = ({ project, onChange }) =>
  projectNames().length > 0 &&
  html`<select aria-label=${t("Project")} value=${project} onInput=${(event) => onChange(event.target.value)}>
    <option value="">${t("All projects")}</option>
    ${projectNames().map((name) => html`<option value=${name}>${name}</option>`)}
  </select>`;

export function ReportView() {
  const [lastLook] = useState(endOfLastLook);
  const [period, setPeriod] = useState("look");
  const [project, setProject] = useState("");
  const since = period === "look" ? lastLook : addDays(today(), -DAYS_BACK[period]);
  const scope = project ? { project } : { all_projects: true };
  const query = useQuery("report", { since, ...scope }, { keepPrevious: true, restMs: REST_MS });
  const report = query.data;
  useLayoutEffect(() => {
    const showsAllThatIsNew = report && period === "look" && !project && !document.hidden;
    if (showsAllThatIsNew) setPreferences({ lastReport: { since: lastLook, at: report.until } });
  }, [report]);
  const periods = {
    look: t("Since you last looked"),
    today: t("Today"),
    yesterday: t("Since yesterday"),
    week: t("{n} day|{n} days", { n: 7 }),
  };
  return html`<${Header} title=${t("Report")} icon=${html`<${Icon} name="clipboard-list" />`}>
      <button class="button with-icon" onClick=${() => copyAsMarkdown(query)}>
        <${Icon} name="copy" />${t("Copy as Markdown")}
      </button>
    <//>
    <div class="scrollable page report">
      <div class="report-choices">
        <${SegmentedControl} options=${periods} value=${period} onChange=${setPeriod} />
        <${ProjectChoice} project=${project} onChange=${setProject} />
        ${report && html`<span class="hint">${t("Since: {when}", { when: relativeDate(report.since) })}</span>`}
      </div>
      <${QueryError} query=${query} />
      ${report && html`<${Sections} report=${report} />`}
    </div>`;
}
