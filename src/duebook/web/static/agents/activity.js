// The history of the book or of one task, newest first.

import { html } from "../components/html.js";
import { usePaging } from "../components/paging.js";
import { QueryError } from "../components/problems.js";
import { singleClick } from "../core/clicks.js";
import { t } from "../core/language.js";
import { enterTask } from "../core/panel.js";
import { useQuery } from "../core/queries.js";
import { may } from "../core/state.js";
import { undoRevision } from "../core/writes.js";
import { useState } from "../vendor/hooks.js";
import { CHANGES_SHOWN, Revision } from "./revision.js";
import "./undo-conflict.js";

/** Give `{query, revisions, showMore}`. `filter` is a `task`, or whether to give `checklists`' ticks. */
function useLog(filter) {
  const [limit, showMore] = usePaging(30);
  const args = { ...filter, limit, changes: CHANGES_SHOWN + 2 };
  const query = useQuery("log", args, { keepPrevious: true });
  const revisions = query.data?.revisions ?? [];
  return { query, revisions, showMore: revisions.length === limit && showMore };
}

export function TaskHistory({ task }) {
  const { query, revisions, showMore } = useLog({ task });
  const item = (revision) =>
    html`<${Revision} key=${revision.revision} revision=${revision} inTaskPanel />`;
  return html`<${QueryError} query=${query} />
    <ul class="activity">${revisions.map(item)}</ul>
    ${showMore}`;
}

/** The `held` revisions in their latest state, then any older ones that were loaded since. */
function inHeldOrder(held, revisions) {
  const latest = new Map(revisions.map((revision) => [revision.revision, revision]));
  const older = revisions.filter(({ revision }) => revision < held.at(-1).revision);
  return [...held.map((revision) => latest.get(revision.revision) ?? revision), ...older];
}

const mayChange = ({ kind }) => may(kind === "event" ? "agenda:write" : "todo:write");

function undoableItem(revision) {
  const isReversible = revision.changes.some((change) => change.old || change.new);
  const canUndo = isReversible && !revision.undone_by && revision.changes.every(mayChange);
  const onClick = singleClick(() => undoRevision(revision));
  return html`<${Revision} key=${revision.revision} revision=${revision} onOpenTask=${enterTask}>
    ${canUndo && html`<button class="button" onClick=${onClick}>${t("Undo")}</button>`}
  <//>`;
}

function TicksToggle({ log, showsTicks, onToggle }) {
  const n = log?.folded;
  let label = t("Show a checklist tick|Show {n} checklist ticks", { n });
  if (log?.more_folded) label = t("Show checklist ticks");
  if (showsTicks) label = t("Hide checklist ticks");
  return (showsTicks || n > 0) && html`<button class="link" onClick=${onToggle}>${label}</button>`;
}

/** New revisions wait while the pointer is on the list, so that no row moves under it. */
export function Activity() {
  const [showsTicks, setShowsTicks] = useState(false);
  const { query, revisions, showMore } = useLog({ checklists: showsTicks });
  const [held, setHeld] = useState([]);
  const shown = held.length ? inHeldOrder(held, revisions) : revisions;
  const n = revisions.filter(({ revision }) => revision > shown[0].revision).length;
  const hold = () => held.length || setHeld(revisions);
  const release = () => setHeld([]);
  return html`<header>
      <h2>${t("Activity")}</h2>
      <${TicksToggle} log=${query.data} showsTicks=${showsTicks} onToggle=${() => setShowsTicks(!showsTicks)} />
    </header>
    <${QueryError} query=${query} />
    <div class="feed" onMouseMove=${hold} onMouseLeave=${release}>
      ${
        n > 0 &&
        html`<button class="link newer" onClick=${release}>
          ${t("Show a new change|Show {n} new changes", { n })}
        </button>`
      }
      <ul class="activity">${shown.map(undoableItem)}</ul>
    </div>
    ${showMore}`;
}
