// A task's row: its title first, and details only where they are set.

import { Dot, Icon, IconButton } from "../components/basics.js";
import { Field, unsavedDraft } from "../components/field.js";
import { classes, html } from "../components/html.js";
import { Unsaved } from "../components/unsaved.js";
import { today } from "../core/dates.js";
import { hasCtrl } from "../core/keyboard.js";
import { language, t } from "../core/language.js";
import { may } from "../core/refusals.js";
import { setState, state } from "../core/state.js";
import { Component } from "../vendor/preact.js";
import * as actions from "./actions.js";
import { priorityNames } from "./choices.js";
import { openTaskMenu } from "./commands.js";
import { dragTask } from "./dragging.js";
import { openTask, rowElement, selectUpTo, setCursor, toggleSelected } from "./selection.js";
import { DueDate, RowState, Tick } from "./status.js";
import { unsavedAbout } from "./unsaved.js";

function onClick(event, task) {
  if (event.target.closest("input, button, .field")) return;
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

/** A long list redraws only the rows whose props have changed. */
class Row extends Component {
  shouldComponentUpdate(next) {
    return next.editing || Object.keys(next).some((name) => next[name] !== this.props[name]);
  }

  render({ task, stepIndex, list, impliedDue, showReady, ...status }) {
    const { current, selected, editing, tabbable, hasDraft } = status;
    return html`<div role="listitem" class=${classes("row", { done: task.done, selected })}
      data-task=${task.id} data-step=${stepIndex} tabindex=${tabbable ? 0 : -1} aria-current=${current}
      onClick=${(event) => onClick(event, task)} onContextMenu=${(event) => onContextMenu(event, task)}
      onPointerDown=${(event) => dragTask(event, task)}
      onFocus=${(event) => onFocus(event, task)}>
      <${Tick} task=${task} />
      <div class="row-text">
        <${Title} task=${task} editing=${editing} />
        ${task.pinned && html`<${Icon} name="pin" label=${t("Pinned")} />`}
        ${
          task.priority &&
          html`<span class="priority ${task.priority}">
            <${Icon} name="flag" label=${priorityNames()[task.priority]} />
          </span>`
        }
        ${task.description && html`<${Icon} name="text-align-start" label=${t("Description")} />`}
        ${task.alarm_minutes_before !== null && html`<${Icon} name="bell" label=${t("Reminder")} />`}
      </div>
      <div class="metadata">
        <${Unsaved} draft=${{ isUnsaved: hasDraft && !editing }} />
        ${task.tags.map((tag) => html`<span class="chip">${tag}</span>`)}
        <${RowState} task=${task} showReady=${showReady} />
        ${task.due && task.due !== impliedDue && html`<${DueDate} task=${task} />`}
        ${list && html`<span class="list-name"><${Dot} color=${list.color} />${list.name}</span>`}
      </div>
      ${
        task.archived &&
        may("todo:write") &&
        html`<${IconButton} icon="archive-arrow-up" label=${t("Restore")}
          onClick=${() => actions.restore([task])} />`
      }
      <span class="id">${task.id}</span>
    </div>`;
  }
}

/**
 * `stepIndex` makes the row a drop target. A due date equal to `impliedDue` is not shown.
 * `redrawKey` redraws the row when the language or the day changes its words.
 */
export const taskRow = (task, props) =>
  html`<${Row} key=${task.id} task=${task} ...${props} redrawKey=${language() + today()}
    current=${state.cursor === task.id} selected=${state.selected.includes(task.id)}
    editing=${state.editing === task.id || unsavedDraft(`row.${task.id}`) !== null}
    hasDraft=${state.opened !== task.id && unsavedAbout(task.id).length > 0} />`;
