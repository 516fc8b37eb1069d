// One task: its title first, and details only where they are set.

import { classes, Dot, html, Icon, IconButton } from "../components/basics.js";
import { draftOf, Field } from "../components/field.js";
import { dayOf, inWords, today } from "../core/dates.js";
import { drag } from "../core/drag.js";
import { language, nameOf, t } from "../core/language.js";
import { listOf, set, state } from "../core/state.js";
import { Component } from "../vendor/preact.js";
import * as actions from "./actions.js";
import { priorities } from "./choices.js";
import { openTaskMenu } from "./commands.js";
import {
  openTask,
  pointAt,
  rowOf,
  selectUpTo,
  shown,
  targets,
  toggleSelected,
} from "./selection.js";

export const isWaiting = (task) =>
  !task.done && (task.waiting_on.length > 0 || task.waiting_on_step !== null);

export function Tick({ task }) {
  const kind = classes("tick", { waiting: isWaiting(task), claimed: task.claimed_by });
  return html`<input type="checkbox" class=${kind} checked=${task.done} disabled=${task.archived}
    aria-label=${task.text} tabindex="-1" style=${{ "--color": task.color }}
    onChange=${() => actions.complete([task])} />`;
}

export function Due({ task }) {
  const day = task.done ? null : dayOf(task.due);
  const kind = classes("due", { late: day && day < today(), now: day === today() });
  return html`<span class=${kind}>${inWords(task.due)}</span>`;
}

export function Holder({ task }) {
  const done = task.checklist.filter((item) => item.status === "completed").length;
  const total = task.checklist.length;
  const parts = [
    nameOf(task.claimed_by),
    total > 0 && t("{done} of {total}", { done, total }),
    task.claim_lapsed && t("gone quiet"),
  ];
  return html`<span class=${classes("chip", { holder: !task.claim_lapsed })}>
    <${Icon} name=${task.claim_session ? "bot" : "user"} />${parts.filter(Boolean).join(" · ")}
  </span>`;
}

export function Waiting({ task }) {
  const step = task.waiting_on_step === "" ? t("the step before") : task.waiting_on_step;
  const what = [step, ...task.waiting_on].filter(Boolean).join(", ");
  return html`<span class="waits"><${Icon} name="hourglass" />
    <span>${t("Waits for {what}", { what })}</span>
  </span>`;
}

function Standing({ task, saysReady }) {
  if (task.done || task.archived) return null;
  if (task.claimed_by) return html`<${Holder} task=${task} />`;
  if (isWaiting(task)) return html`<${Waiting} task=${task} />`;
  return saysReady && html`<span class="chip ready">${t("Ready")}</span>`;
}

function onClick(event, task) {
  if (event.target.closest("input, button, .field")) return;
  if (event.shiftKey) selectUpTo(task.id);
  else if (
    event.ctrlKey ||
    event.metaKey ||
    (state.selected.length && event.pointerType === "touch")
  ) {
    if (!state.selected.length && state.cursor) toggleSelected(state.cursor);
    toggleSelected(task.id);
  } else if (state.opened === task.id && event.target.matches(".title")) set({ editing: task.id });
  else openTask(task.id);
}

function onFocus({ target }, task) {
  if (target.matches(":focus-visible") && state.cursor !== task.id) pointAt(task.id);
}

function onMenu(event, task) {
  if (event.target.closest(".field")) return;
  event.preventDefault();
  if (!state.selected.includes(task.id)) pointAt(task.id);
  openTaskMenu();
}

function dropOn(tasks, { dataset }, half) {
  if ("list" in dataset) actions.moveToList(tasks, listOf(dataset.list));
  else if ("today" in dataset)
    actions.edit(tasks, { due: today() }, { said: t("Due date changed") });
  else if ("column" in dataset) actions.moveToColumn(tasks, dataset.column);
  else {
    // The rows may have been redrawn during the drag.
    const ids = tasks.map((task) => task.id);
    const now = shown.sections.flatMap((it) => it.tasks.filter((task) => ids.includes(task.id)));
    const place = Number(dataset.step);
    const row = shown.sections[place].tasks.findIndex((task) => task.id === dataset.task);
    actions.moveWithin(now, place, row < 0 ? 0 : row + (half === "lower"));
  }
}

function onPointerDown(event, task) {
  const tasks = state.selected.includes(task.id) ? targets() : [task];
  drag(event, {
    label: tasks.length > 1 ? t("{n} selected", { n: tasks.length }) : task.text,
    targets: "[data-step], [data-list], [data-today], [data-column]",
    drop: (target, half) => dropOn(tasks, target, half),
  });
}

function Title({ task, editing }) {
  if (!editing) return html`<span class="title">${task.text}</span>`;
  function onEnd() {
    if (state.editing === task.id) set({ editing: null });
    if (rowOf(task.id)?.contains(document.activeElement)) rowOf(task.id).focus();
  }
  return html`<${Field} name="row.${task.id}" label=${t("Title")} value=${task.text} onEnd=${onEnd}
    focused=${state.editing === task.id} save=${actions.saving(task, "text")} />`;
}

/** A long list redraws only the rows whose props have changed. */
class Row extends Component {
  shouldComponentUpdate(next) {
    return next.editing || Object.keys(next).some((name) => next[name] !== this.props[name]);
  }

  render({ task, step, list, day, saysReady, current, selected, editing, tabbable }) {
    return html`<div role="listitem" class=${classes("row", { done: task.done, selected })}
      data-task=${task.id} data-step=${step} tabindex=${tabbable ? 0 : -1} aria-current=${current}
      onClick=${(event) => onClick(event, task)} onContextMenu=${(event) => onMenu(event, task)}
      onPointerDown=${(event) => onPointerDown(event, task)}
      onFocus=${(event) => onFocus(event, task)}>
      <${Tick} task=${task} />
      <div class="words">
        <${Title} task=${task} editing=${editing} />
        ${task.pinned && html`<${Icon} name="pin" label=${t("Pinned")} />`}
        ${
          task.priority &&
          html`<span class="priority ${task.priority}">
            <${Icon} name="flag" label=${priorities()[task.priority]} />
          </span>`
        }
        ${task.description && html`<${Icon} name="text-align-start" label=${t("Description")} />`}
        ${task.alarm_minutes_before !== null && html`<${Icon} name="bell" label=${t("Reminder")} />`}
      </div>
      <div class="facts">
        ${task.tags.map((tag) => html`<span class="chip">${tag}</span>`)}
        <${Standing} task=${task} saysReady=${saysReady} />
        ${task.due && task.due !== day && html`<${Due} task=${task} />`}
        ${list && html`<span class="place"><${Dot} color=${list.color} />${list.name}</span>`}
      </div>
      ${
        task.archived &&
        html`<${IconButton} icon="archive-arrow-up" label=${t("Restore")}
          onClick=${() => actions.restore([task])} />`
      }
      <span class="id">${task.id}</span>
    </div>`;
  }
}

/** `step` is the place of its step on screen, for dropping beside it. `day` goes without saying. */
export const row = (task, props) =>
  html`<${Row} key=${task.id} task=${task} ...${props} words=${language() + today()}
    current=${state.cursor === task.id} selected=${state.selected.includes(task.id)}
    editing=${state.editing === task.id || draftOf(`row.${task.id}`) !== null} />`;
