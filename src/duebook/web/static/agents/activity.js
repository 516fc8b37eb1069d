// The history of the book or of one task, newest first.

import { Icon } from "../components/basics.js";
import { classes, html } from "../components/html.js";
import { QueryError } from "../components/page.js";
import { usePaging } from "../components/paging.js";
import { relativeDate } from "../core/dates.js";
import { authorName, t } from "../core/language.js";
import { useQuery } from "../core/queries.js";
import { write } from "../core/writes.js";
import { openTask } from "../tasks/selection.js";

const CHANGES_SHOWN = 3;

const actionNames = () => ({
  added: t("added"),
  archived: t("archived"),
  "brought back": t("brought back"),
  claimed: t("claimed"),
  cleared: t("cleared"),
  completed: t("completed"),
  copied: t("copied"),
  created: t("created"),
  dropped: t("dropped"),
  edited: t("edited"),
  erased: t("erased"),
  filed: t("filed"),
  imported: t("imported"),
  merged: t("merged"),
  moved: t("moved"),
  regrouped: t("moved to keep its step together"),
  released: t("released"),
  removed: t("removed"),
  renamed: t("renamed"),
  reopened: t("reopened"),
  restored: t("restored"),
  reverted: t("reverted"),
  started: t("started"),
});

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

function Change({ change, inTaskPanel }) {
  const { kind, id, action, title } = change;
  const changedFields = change.old && change.new ? Object.keys(change.new) : [];
  const fieldNames = changedFields.map((name) => fields()[name]).filter(Boolean);
  const isNewNote = kind === "note" && !change.old;
  const canOpenTask = id?.startsWith("t") && change.new;
  const subject = canOpenTask
    ? html`<button onClick=${() => openTask(id)}>${title}</button>`
    : html`<span>${title}</span>`;
  return html`<p class="change">
    <span>${isNewNote ? t("added a note") : (actionNames()[action] ?? action)}</span>
    ${!inTaskPanel && subject}
    <span class="fields">${fieldNames.join(", ")}</span>
  </p>`;
}

function revisionIcon({ undoes, agent }) {
  if (undoes) return "undo-2";
  return agent ? "bot" : "user";
}

function Revision({ revision, inTaskPanel }) {
  const { author, at, project, changes, size, undone_by } = revision;
  // Changes to a checklist itself are left out, since those to its items are listed.
  const listable = changes.filter((change) => change.kind !== "checklist");
  const listed = listable.slice(0, CHANGES_SHOWN);
  const checklistCount = changes.length - listable.length;
  const unlistedCount = inTaskPanel ? 0 : size - listed.length - checklistCount;
  const undoRevision = () =>
    write([["undo", { revision: revision.revision }]], { confirmation: t("Undone") });
  const canUndo = !inTaskPanel && !undone_by && changes.some((change) => change.old || change.new);
  const details = [!inTaskPanel && project, relativeDate(at), undone_by && t("Undone")];
  return html`<li class=${classes("revision", { undone: undone_by })}>
    <${Icon} name=${revisionIcon(revision)} />
    <div>
      <p class="byline">
        <strong>${authorName(author)}</strong>
        ${details.filter(Boolean).join(" · ")}
      </p>
      ${listed.map((change) => html`<${Change} change=${change} inTaskPanel=${inTaskPanel} />`)}
      ${unlistedCount > 0 && html`<p class="change">${t("and {n} more", { n: unlistedCount })}</p>`}
    </div>
    ${canUndo && html`<button class="button" onClick=${undoRevision}>${t("Undo")}</button>`}
  </li>`;
}

export function Activity({ task }) {
  const [limit, showMore] = usePaging(30);
  const query = useQuery(
    "log",
    { task, limit, changes: CHANGES_SHOWN + 2 },
    { keepPrevious: true },
  );
  const revisions = query.data?.revisions ?? [];
  const item = (revision) =>
    html`<${Revision} key=${revision.revision} revision=${revision} inTaskPanel=${Boolean(task)} />`;
  return html`<${QueryError} query=${query} />
    <ul class="activity">
      ${revisions.map(item)}
    </ul>
    ${revisions.length === limit && showMore}`;
}
