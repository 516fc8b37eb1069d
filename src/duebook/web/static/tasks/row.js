// A task's row: its title first, and details only where they are set.

import { Dot, Icon, IconButton } from "../components/basics.js";
import { Field, unsavedDraft } from "../components/field.js";
import { classes, html } from "../components/html.js";
import { Unsaved } from "../components/unsaved.js";
import { today } from "../core/dates.js";
import { hasCtrl } from "../core/keyboard.js";
import { language, t } from "../core/language.js";
import { openTask } from "../core/panel.js";
import { may, setState, state } from "../core/state.js";
import { Component } from "../vendor/preact.js";
import * as actions from "./actions.js";
import { assigneeName, priorityNames } from "./choices.js";
import { openTaskMenu } from "./commands.js";
import { dragTask } from "./dragging.js";
import { rowElement, selectUpTo, setCursor, toggleSelected } from "./selection.js";
import { DueDate, RowState, STATE_ICONS, stateNames, TaskId, Tick } from "./status.js";
import { SubtaskProgress } from "./subtasks.js";
import { unsavedAbout } from "./unsaved.js";
import { WebLink } from "./web-link.js";

function onClick(event, task) {
  if (event.target.closest("input, button, a, .field")) return;
  const tapsWhileSelecting = event.pointerType === "touch" && state.selected.length > 0;
  if (event.shiftKey) {
    selectUpTo(task.id);
  } else if (hasCtrl(event) || tapsWhileSelecting) {
    const startsAtCursor = !state.selected.length && state.cursor !== task.id;
    if (startsAtCursor && rowElement(state.cursor)) toggleSelected(state.cursor);
    toggleSelected(task.id);
  } else if (state.opened === task.id && event.target.matches(".title") && may("todo:write")) {
    setState({ editing: task.id });
  } else {
    openTask(task.id);
  }
}

function onFocus({ target }, task) {
  if (target.matches(":focus-visible") && state.cursor !== task.id) setCursor(task.id);
}

function onContextMenu(event, task) {
  if (event.target.closest(".field")) return;
  event.preventDefault();
  if (!state.selected.includes(task.id)) setCursor(task.id);
  openTaskMenu();
}

function Title({ task, editing }) {
  if (!editing) return html`<span class="title">${task.text}</span>`;
  function onEnd() {
    if (state.editing === task.id) setState({ editing: null });
    if (rowElement(task.id)?.contains(document.activeElement)) rowElement(task.id).focus();
  }
  return html`<${Field} name="row.${task.id}" label=${t("Title")} value=${task.text} onEnd=${onEnd}
    required onFocus=${() => setState({ editing: task.id })}
    focused=${state.editing === task.id} save=${actions.fieldSaver(task, "text")} />`;
}

const ParentName = ({ task }) =>
  html`<span class="parent-name">
    <${Icon} name="corner-down-right" label=${t("Parent")} />
    <span class="label">${task.parent_text}</span>
  </span>`;

const Marks = ({ task }) =>
  html`${task.pinned && html`<${Icon} name="pin" label=${t("Pinned")} />`}
    ${
      task.priority &&
      html`<span class="priority ${task.priority}">
        <${Icon} name="flag" label=${priorityNames()[task.priority]} />
      </span>`
    }
    ${task.description && html`<${Icon} name="text-align-start" label=${t("Description")} />`}
    ${task.alarm_minutes_before !== null && html`<${Icon} name="bell" label=${t("Reminder")} />`}
    ${task.recurrence && html`<${Icon} name="repeat" label=${t("Repeats")} />`}`;

const Details = ({ task, list, impliedDue, showReady, tabbable }) =>
  html`${task.url && html`<${WebLink} url=${task.url} tabindex=${tabbable ? 0 : -1} />`}
    ${task.tags.map((tag) => html`<span class="chip">${tag}</span>`)}
    ${
      task.assignee &&
      html`<span class="assignee">
        <${Icon} name="at-sign" label=${t("Assignee")} />${assigneeName(task.assignee)}
      </span>`
    }
    <${RowState} task=${task} showReady=${showReady} />
    ${task.due && task.due !== impliedDue && html`<${DueDate} task=${task} />`}
    ${list && html`<span class="list-name"><${Dot} color=${list.color} />${list.name}</span>`}`;

/** In the picture a state is always named, since its colour alone would not do. */
const NodeDetails = ({ task, chainPlace }) =>
  html`${
    task.state in STATE_ICONS &&
    html`<span class="state-name">
      <${Icon} name=${STATE_ICONS[task.state]} />${stateNames()[task.state]}
    </span>`
  }
    ${task.subtasks && html`<${SubtaskProgress} task=${task} />`}
    ${
      chainPlace &&
      html`<span class="chain-place" role="img"
        aria-label=${t("Number {n} of the longest chain", { n: chainPlace })}>${chainPlace}</span>`
    }`;

/** A long list redraws only the rows whose props have changed. */
class Row extends Component {
  shouldComponentUpdate(next) {
    return next.editing || Object.keys(next).some((name) => next[name] !== this.props[name]);
  }

  render({ task, stepIndex, nested, folded, chainPlace, ...props }) {
    const { current, selected, editing, tabbable, hasDraft, isNode } = props;
    const kinds = { done: task.done, selected, nested, "in-chain": chainPlace };
    return html`<div role="listitem" class=${classes("row", kinds)} aria-level=${nested ? 2 : null}
      data-task=${task.id} data-step=${stepIndex} data-state=${task.state}
      tabindex=${tabbable ? 0 : -1} aria-current=${current} title=${isNode ? task.text : null}
      onClick=${(event) => onClick(event, task)} onContextMenu=${(event) => onContextMenu(event, task)}
      onPointerDown=${(event) => dragTask(event, task)}
      onFocus=${(event) => onFocus(event, task)}>
      <${Tick} task=${task} />
      <div class="row-text">
        <${Title} task=${task} editing=${editing} />
        <${Marks} task=${task} />
        ${task.subtasks && !isNode && html`<${SubtaskProgress} task=${task} folded=${folded} />`}
        ${task.parent && !nested && !isNode && html`<${ParentName} task=${task} />`}
        ${task.archived && task.archive_reason && html`<p class="reason">${task.archive_reason}</p>`}
      </div>
      <div class="metadata">
        <${Unsaved} draft=${{ isUnsaved: hasDraft && !editing }} />
        <${isNode ? NodeDetails : Details} task=${task} chainPlace=${chainPlace} ...${props} />
      </div>
      ${
        task.archived &&
        may("todo:write") &&
        html`<${IconButton} icon="archive-arrow-up" label=${t("Restore")}
          onClick=${() => actions.restore([task])} />`
      }
      <${TaskId} task=${task} brief />
    </div>`;
  }
}

/**
 * `stepIndex` makes the row a drop target. A due date equal to `impliedDue` is not shown.
 * A `nested` subtask stands under its parent; any other names it. `folded` is true or false where
 * the task's subtasks can be folded. `isNode` and `chainPlace` are for the picture.
 * `redrawKey` redraws the row when the language or the day changes its words.
 */
export const taskRow = (task, props) =>
  html`<${Row} key=${task.id} task=${task} ...${props} redrawKey=${language() + today()}
    current=${state.cursor === task.id} selected=${state.selected.includes(task.id)}
    editing=${state.editing === task.id || unsavedDraft(`row.${task.id}`) !== null}
    hasDraft=${state.opened !== task.id && unsavedAbout(task.id).length > 0} />`;
