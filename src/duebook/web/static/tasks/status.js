// Showing a task's state, claim and due date.

import { Icon } from "../components/basics.js";
import { classes, html } from "../components/html.js";
import { dayOf, relativeDate, today } from "../core/dates.js";
import { authorName, t } from "../core/language.js";
import * as actions from "./actions.js";

export const isWaiting = (task) =>
  !task.done && (task.waiting_on.length > 0 || task.waiting_on_step !== null);

export function Tick({ task }) {
  const className = classes("tick", { waiting: isWaiting(task), claimed: task.claimed_by });
  return html`<input type="checkbox" class=${className} checked=${task.done}
    disabled=${task.archived} aria-label=${task.text} tabindex="-1"
    style=${{ "--color": task.color }} onChange=${() => actions.complete([task])} />`;
}

export function DueDate({ task }) {
  const day = task.done ? null : dayOf(task.due);
  const className = classes("due", { overdue: day && day < today(), today: day === today() });
  return html`<span class=${className}>${relativeDate(task.due)}</span>`;
}

/** Who has claimed the task, and the progress of their checklist. */
export function Claim({ task }) {
  const done = task.checklist.filter((item) => item.status === "completed").length;
  const total = task.checklist.length;
  const parts = [authorName(task.claimed_by)];
  if (total > 0) parts.push(t("{done} of {total}", { done, total }));
  if (task.claim_lapsed) parts.push(t("claim lapsed"));
  return html`<span class=${classes("chip", { claim: !task.claim_lapsed })}>
    <${Icon} name=${task.claim_session ? "bot" : "user"} />${parts.join(" · ")}
  </span>`;
}

function WaitsFor({ task }) {
  const step = task.waiting_on_step === "" ? t("the step before") : task.waiting_on_step;
  const what = [step, ...task.waiting_on].filter(Boolean).join(", ");
  return html`<span class="waits-for"><${Icon} name="hourglass" />
    <span>${t("Waits for {what}", { what })}</span>
  </span>`;
}

export function RowState({ task, showReady }) {
  if (task.done || task.archived) return null;
  if (task.claimed_by) return html`<${Claim} task=${task} />`;
  if (isWaiting(task)) return html`<${WaitsFor} task=${task} />`;
  return showReady && html`<span class="chip ready">${t("Ready")}</span>`;
}
