// Showing a task's state, claim and due date. The book decides `state` and `overdue`.

import { Icon, progressOf } from "../components/basics.js";
import { classes, html } from "../components/html.js";
import { dayOf, relativeDate, today } from "../core/dates.js";
import { authorName, onMachine, t } from "../core/language.js";
import { may } from "../core/state.js";
import { complete } from "./completing.js";
import { startLingering } from "./linger.js";
import { startInWords } from "./snooze.js";

export const stateNames = () => ({
  waiting: t("Waiting"),
  ready: t("Ready"),
  claimed: t("Claimed"),
  question: t("Question"),
  review: t("Review"),
  later: t("Later"),
  done: t("Done"),
  archived: t("Archived"),
});

export const STATE_ICONS = {
  waiting: "hourglass",
  ready: "chevron-right",
  claimed: "bot",
  question: "message-circle-question-mark",
  review: "eye",
  later: "alarm-clock",
  done: "check",
};

export const Tick = ({ task, tabindex = -1 }) =>
  html`<input type="checkbox" class="tick" data-state=${task.state} checked=${task.done}
    disabled=${task.archived || !may("todo:write")} aria-label=${task.text} tabindex=${tabindex}
    style=${{ "--color": task.color }} onChange=${() => complete([task])}
    onPointerMove=${startLingering} />`;

/** A shared task may have another number in the book where it was filed. */
export function TaskId({ task: { id, filed_as }, brief }) {
  if (!filed_as) return html`<span class="id">${id}</span>`;
  const both = t("{id} ({other} elsewhere)", { id, other: filed_as });
  return html`<span class="id" title=${both}>${brief ? `${id} (${filed_as})` : both}</span>`;
}

export function DueDate({ task }) {
  const date = relativeDate(task.due);
  if (task.overdue) return html`<span class="due overdue">${t("Overdue")} · ${date}</span>`;
  const isToday = !task.done && dayOf(task.due) === today();
  return html`<span class=${classes("due", { today: isToday })}>${date}</span>`;
}

/** Who has claimed the task, and the progress of their checklist. */
export function Claim({ task }) {
  const { done, total } = progressOf(task.checklist);
  const parts = [onMachine(authorName(task.claimed_by), task.claimed_on)];
  if (total > 0 && !task.claimed_on) parts.push(t("{done} of {total}", { done, total }));
  if (task.claim_lapsed) parts.push(t("claim lapsed"));
  const icon = task.claim_session ? "bot" : "user";
  return html`<span class=${classes("chip", { claim: !task.claim_lapsed })}>
    <${Icon} name=${task.claimed_on ? "git-branch" : icon} /><span class="holder">${parts.join(" · ")}</span>
  </span>`;
}

/** A row leaves out the wait for subtasks, since it shows how many are done. */
function WaitsFor({ task, namesSubtasks }) {
  const others = task.waiting_on.filter((id) => !task.subtask_ids.includes(id));
  const subtasks = namesSubtasks && others.length < task.waiting_on.length && t("its subtasks");
  const step = task.waiting_on_step === "" ? t("the step before") : task.waiting_on_step;
  const what = [step, ...others, subtasks].filter(Boolean).join(", ");
  if (!what) return null;
  return html`<span class="waits-for"><${Icon} name="hourglass" />
    <span>${t("Waits for {what}", { what })}</span>
  </span>`;
}

/** The state as a row shows it. A claim that has lapsed is shown beside it. */
export function RowState({ task, showReady }) {
  const lapsedClaim = task.claim_lapsed && html`<${Claim} task=${task} />`;
  switch (task.state) {
    case "claimed":
      return html`<${Claim} task=${task} />`;
    case "question":
    case "review":
      return html`<span class="chip ${task.state}">
        <${Icon} name=${STATE_ICONS[task.state]} />${stateNames()[task.state]}
      </span>`;
    case "later":
      return html`${lapsedClaim}<span class="starts"><${Icon} name="alarm-clock" />${startInWords(task.not_before)}</span>`;
    case "waiting":
      return html`${lapsedClaim}<${WaitsFor} task=${task} />`;
    case "ready":
      return html`${lapsedClaim}${showReady && html`<span class="chip ready">${t("Ready")}</span>`}`;
    default:
      return null;
  }
}

/** The state as the panel shows it: always by name, or by what the task waits for. */
export const PanelState = ({ task }) =>
  html`<span class="state">
    ${task.state === "waiting" ? html`<${WaitsFor} task=${task} namesSubtasks />` : stateNames()[task.state]}
  </span>`;
