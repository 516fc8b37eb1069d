// What was done for a task: its summary, and its branch, commits and files as git gives them.

import { Icon } from "../components/basics.js";
import { html } from "../components/html.js";
import { QueryError } from "../components/problems.js";
import { relativeDate } from "../core/dates.js";
import { authorName, t } from "../core/language.js";
import { useQuery } from "../core/queries.js";
import { isOwner } from "../core/state.js";
import { useState } from "../vendor/hooks.js";
import { showDiff } from "./diff.js";
import { EvidenceRemarks } from "./evidence-remarks.js";

const LINES_SHOWN = 8;

export const Branch = ({ name }) =>
  name &&
  html`<span class="chip branch" title=${name}>
    <${Icon} name="git-branch" label=${t("Branch")} /><span class="label">${name}</span>
  </span>`;

/** The first lines of a list, and a button for the others. */
function ShortList({ label, lines }) {
  const [showsAll, setShowsAll] = useState(false);
  if (!lines.length) return null;
  const shown = showsAll ? lines : lines.slice(0, LINES_SHOWN);
  const n = lines.length - shown.length;
  return html`<ul class="git-lines" aria-label=${label}>
    ${shown}
    ${n > 0 && html`<li><button class="link" onClick=${() => setShowsAll(true)}>${t("and {n} more", { n })}</button></li>`}
  </ul>`;
}

const commitLine = ({ id, subject }) =>
  html`<li>
    <${Icon} name="git-commit-horizontal" /><code>${id.slice(0, 7)}</code><span>${subject}</span>
  </li>`;

export const Commits = ({ commits }) =>
  html`<${ShortList} label=${t("Commits")} lines=${commits.map(commitLine)} />`;

const fileLine = ({ path, old_path, added, removed }) =>
  html`<li>
    <code class="path">${old_path ? `${old_path} → ${path}` : path}</code>
    ${
      added === null
        ? html`<span class="hint">${t("binary")}</span>`
        : html`<span class="added">+${added}</span><span class="removed">−${removed}</span>`
    }
  </li>`;

function Changes({ task }) {
  // Each asking runs git, and the commits of finished work stay as they are.
  const query = useQuery("evidence", { task: task.id }, { once: true });
  const { commits = [], files = [] } = query.data ?? {};
  const hasNone = query.data && !(commits.length || query.data.unavailable);
  return html`<${QueryError} query=${query} />
    <${Commits} commits=${commits} />
    <${ShortList} label=${t("Files changed")} lines=${files.map(fileLine)} />
    <${EvidenceRemarks} evidence=${query.data} />
    ${hasNone && html`<p class="hint">${t("No commits were made for it.")}</p>`}
    ${
      files.length > 0 &&
      isOwner() &&
      html`<button class="button" onClick=${() => showDiff(task)}>${t("Show the diff")}</button>`
    }`;
}

/** In review, the summary and its author stand above, with the buttons. */
export function Evidence({ task }) {
  const isInReview = task.state === "review";
  const hasEvidence = isInReview || (task.done && (task.summary || task.branch));
  if (!hasEvidence) return null;
  const byline = html`<p class="byline">
    ${task.done_by && html`<strong>${authorName(task.done_by)}</strong>`}
    ${task.done_at && relativeDate(task.done_at)}
  </p>`;
  return html`<section class="evidence" aria-label=${t("What was done")}>
    <h3>${t("What was done")}</h3>
    ${!isInReview && byline}
    ${!isInReview && task.summary && html`<p class="quoted">${task.summary}</p>`}
    <${Branch} name=${task.branch} />
    <${Changes} key=${task.done_at} task=${task} />
  </section>`;
}
