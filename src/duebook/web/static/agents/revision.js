// One revision of the history: who changed what, and when.

import { Icon } from "../components/basics.js";
import { classes, html } from "../components/html.js";
import { relativeDate } from "../core/dates.js";
import { authorName, shortened, t } from "../core/language.js";
import { actionName, listableChanges, unlistedCount, wordsOf } from "../core/revisions.js";

export const CHANGES_SHOWN = 3;

/** The name of each field of a task or a list that can be edited. */
export const fieldNames = () => ({
  after: t("Waits for"),
  alarm_minutes_before: t("Reminder"),
  archive_reason: t("Reason"),
  assignee: t("Assignee"),
  color: t("Colour"),
  description: t("Description"),
  due: t("Due date"),
  group: t("Step"),
  parent: t("Parent"),
  pinned: t("Pinned"),
  priority: t("Priority"),
  question: t("Question"),
  recurrence: t("Repeats"),
  review: t("Review of finished work"),
  start: t("Start"),
  summary: t("Summary"),
  tags: t("Tags"),
  text: t("Title"),
  url: t("Link"),
});

function detailOf(change, revision) {
  const words = wordsOf(change, revision);
  if (words) return t("“{text}”", { text: shortened(words) });
  const isEdit = change.old && change.new && change.kind !== "decision";
  const changedFields = isEdit ? Object.keys(change.new) : [];
  return changedFields
    .map((name) => fieldNames()[name])
    .filter(Boolean)
    .join(", ");
}

function Change({ change, revision, inTaskPanel, onOpenTask }) {
  const { id, title } = change;
  const canOpenTask = onOpenTask && id?.startsWith("t") && change.new;
  const subject = canOpenTask
    ? html`<button onClick=${() => onOpenTask(id)}>${title}</button>`
    : html`<span>${title}</span>`;
  return html`<p class="change">
    <span>${actionName(change)}</span>
    ${!inTaskPanel && subject}
    <span class="fields">${detailOf(change, revision)}</span>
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
    html`<${Change} change=${change} revision=${revision} inTaskPanel=${inTaskPanel} onOpenTask=${onOpenTask} />`;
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
