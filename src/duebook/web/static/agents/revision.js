// One revision of the history: who changed what, and when.

import { Icon } from "../components/basics.js";
import { classes, html } from "../components/html.js";
import { relativeDate } from "../core/dates.js";
import { authorName, t } from "../core/language.js";
import { actionName, listableChanges, unlistedCount } from "../core/revisions.js";

export const CHANGES_SHOWN = 3;

/** The name of each field of a task that can be edited. */
const fields = () => ({
  after: t("Waits for"),
  alarm_minutes_before: t("Reminder"),
  color: t("Colour"),
  description: t("Description"),
  due: t("Due date"),
  group: t("Step"),
  pinned: t("Pinned"),
  priority: t("Priority"),
  tags: t("Tags"),
  text: t("Title"),
});

function Change({ change, inTaskPanel, onOpenTask }) {
  const { id, title } = change;
  const changedFields = change.old && change.new ? Object.keys(change.new) : [];
  const fieldNames = changedFields.map((name) => fields()[name]).filter(Boolean);
  const canOpenTask = onOpenTask && id?.startsWith("t") && change.new;
  const subject = canOpenTask
    ? html`<button onClick=${() => onOpenTask(id)}>${title}</button>`
    : html`<span>${title}</span>`;
  return html`<p class="change">
    <span>${actionName(change)}</span>
    ${!inTaskPanel && subject}
    <span class="fields">${fieldNames.join(", ")}</span>
  </p>`;
}

function revisionIcon({ undoes, agent }) {
  if (undoes) return "undo-2";
  return agent ? "bot" : "user";
}

/** Its children are its buttons. */
export function Revision({ revision, inTaskPanel, onOpenTask, children }) {
  const { author, at, project, undone_by } = revision;
  const listed = listableChanges(revision).slice(0, CHANGES_SHOWN);
  const n = inTaskPanel ? 0 : unlistedCount(revision, listed.length);
  const details = [!inTaskPanel && project, relativeDate(at), undone_by && t("Undone")];
  const line = (change) =>
    html`<${Change} change=${change} inTaskPanel=${inTaskPanel} onOpenTask=${onOpenTask} />`;
  return html`<li class=${classes("revision", { undone: undone_by })}>
    <${Icon} name=${revisionIcon(revision)} />
    <div>
      <p class="byline">
        <strong>${authorName(author)}</strong>
        ${details.filter(Boolean).join(" · ")}
      </p>
      ${listed.map(line)}
      ${n > 0 && html`<p class="change">${t("and {n} more", { n })}</p>`}
    </div>
    ${children}
  </li>`;
}
