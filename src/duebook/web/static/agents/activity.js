// The history of the book or of one task, newest first.

import { classes, html, Icon, Problem, usePaging } from "../components/basics.js";
import { inWords } from "../core/dates.js";
import { nameOf, t } from "../core/language.js";
import { useQuery } from "../core/queries.js";
import { write } from "../core/writes.js";
import { openTask } from "../tasks/selection.js";

const CHANGES_SHOWN = 3;

const actions = () => ({
  added: t("added"),
  archived: t("archived"),
  "brought back": t("brought back"),
  claimed: t("claimed"),
  cleared: t("cleared"),
  completed: t("completed"),
  created: t("created"),
  dropped: t("dropped"),
  edited: t("edited"),
  erased: t("erased"),
  filed: t("filed"),
  moved: t("moved"),
  released: t("released"),
  removed: t("removed"),
  reopened: t("reopened"),
  restored: t("restored"),
  reverted: t("reverted"),
  started: t("started"),
});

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

function Change({ change: { kind, id, action, title, old, new: now }, ofTask }) {
  const changed = Object.keys((old && now) ?? {}).map((name) => fields()[name]);
  const opens = id?.startsWith("t") && now;
  const subject = opens
    ? html`<button onClick=${() => openTask(id)}>${title}</button>`
    : html`<span>${title}</span>`;
  return html`<p class="change">
    <span>${kind === "note" && !old ? t("noted") : (actions()[action] ?? action)}</span>
    ${!ofTask && subject}
    <span class="fields">${changed.filter(Boolean).join(", ")}</span>
  </p>`;
}

function Revision({ revision, ofTask }) {
  const { author, agent, at, project, changes, size, undone_by } = revision;
  // A checklist's items tell its story.
  const told = changes.filter((change) => change.kind !== "checklist").slice(0, CHANGES_SHOWN);
  const untold = ofTask
    ? 0
    : size - told.length - changes.filter((it) => it.kind === "checklist").length;
  const undo = () => write([["undo", { revision: revision.revision }]], { said: t("Undone") });
  const canUndo = !ofTask && !undone_by && changes.some((change) => change.old || change.new);
  return html`<li class=${classes("revision", { undone: undone_by })}>
    <${Icon} name=${revision.undoes ? "undo-2" : agent ? "bot" : "user"} />
    <div>
      <p class="byline">
        <strong>${nameOf(author)}</strong>
        ${[!ofTask && project, inWords(at), undone_by && t("Undone")].filter(Boolean).join(" · ")}
      </p>
      ${told.map((change) => html`<${Change} change=${change} ofTask=${ofTask} />`)}
      ${untold > 0 && html`<p class="change">${t("and {n} more", { n: untold })}</p>`}
    </div>
    ${canUndo && html`<button class="button" onClick=${undo}>${t("Undo")}</button>`}
  </li>`;
}

export function Activity({ task }) {
  const [limit, more] = usePaging(30);
  const query = useQuery("log", { task, limit, changes: CHANGES_SHOWN + 2 }, { subject: "" });
  const revisions = query.data?.revisions ?? [];
  return html`<${Problem} query=${query} />
    <ul class="activity">
      ${revisions.map((it) => html`<${Revision} key=${it.revision} revision=${it} ofTask=${task} />`)}
    </ul>
    ${revisions.length === limit && more}`;
}
