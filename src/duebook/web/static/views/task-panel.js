// The side panel: everything about one task.

import { TaskHistory } from "../agents/activity.js";
import { Checklist } from "../agents/checklist.js";
import { Evidence } from "../agents/evidence.js";
import { Notes } from "../agents/notes.js";
import { Dot, IconButton } from "../components/basics.js";
import { Field, unsavedDraft } from "../components/field.js";
import { classes, html } from "../components/html.js";
import { Markdown } from "../components/markdown.js";
import { QueryError } from "../components/problems.js";
import { Unsaved } from "../components/unsaved.js";
import { t } from "../core/language.js";
import { useQuery } from "../core/queries.js";
import { listOf, listPathOf, may, setState, state } from "../core/state.js";
import { isTyping } from "../core/typing.js";
import { Needs } from "../inbox/in-panel.js";
import { archive, deletePermanently, fieldSaver, restore, togglePin } from "../tasks/actions.js";
import { tickBox } from "../tasks/boxes.js";
import { chooseList } from "../tasks/choices.js";
import { closePanel, openTaskMenu } from "../tasks/commands.js";
import { Properties } from "../tasks/properties.js";
import { onScreen } from "../tasks/selection.js";
import { TaskId, Tick } from "../tasks/status.js";
import { SubtaskList } from "../tasks/subtask-list.js";
import { discardUnsavedAbout, unsavedAbout } from "../tasks/unsaved.js";
import { useLayoutEffect, useRef } from "../vendor/hooks.js";

/** After Enter or Escape in a field, the keys act on the task again. */
const leaveField = () => document.activeElement.closest(".field")?.closest(".panel")?.focus();

function Description({ task, elements }) {
  const editing = state.describing === task.id;
  const startEditing = () => setState({ describing: task.id });
  const stopEditing = () => setState({ describing: null });
  useLayoutEffect(() => stopEditing, []);
  const draftName = `description.${task.id}`;
  function onEnd() {
    stopEditing();
    leaveField();
  }
  if (!may("todo:write")) {
    return html`<div class="description"><${Markdown} elements=${elements} /></div>`;
  }
  if (editing || unsavedDraft(draftName)) {
    return html`<div class="description">
      <${Field} multiline name=${draftName} label=${t("Description")} value=${task.description}
        focused=${editing} onFocus=${startEditing}
        save=${fieldSaver(task, "description")} onEnd=${onEnd} />
    </div>`;
  }
  function onClick({ target }) {
    const isSelectingText = !getSelection().isCollapsed;
    if (!target.closest("a, input") && !isSelectingText) startEditing();
  }
  return html`<div class="description" onClick=${onClick}>
    <${Markdown} elements=${elements} onTick=${(box, done) => tickBox(task, box, done)} />
    <button class=${classes("text-button", { "visible-on-focus": task.description })}
      onClick=${startEditing}>
      ${task.description ? t("Edit the description") : t("Add a description")}
    </button>
  </div>`;
}

function Toolbar({ task }) {
  const list = listOf(task.list_key);
  const button = (icon, label, act, attributes) =>
    may("todo:write") &&
    html`<${IconButton} icon=${icon} label=${label} onClick=${() => act([task])} ...${attributes} />`;
  return html`<button class="value" title=${t("Move to a list")}
      disabled=${!may("todo:write")} onClick=${() => chooseList([task])}>
      <${Dot} color=${list?.color} /><span class="label">${listPathOf(task)}</span>
    </button>
    <${TaskId} task=${task} />
    ${
      task.archived
        ? [
            button("archive-arrow-up", t("Restore"), restore),
            button("trash", t("Delete permanently"), deletePermanently),
          ]
        : [
            button("pin", t("Pin or unpin"), togglePin, { "aria-pressed": task.pinned }),
            button("archive", t("Move to the archive"), archive),
          ]
    }
    ${button("ellipsis", t("More"), openTaskMenu)}`;
}

function Details({ task, description, notes, after, relatives, isGone }) {
  return html`<div class="scrollable">
    <div class="headline">
      <${Tick} task=${task} />
      <${Field} name="title.${task.id}" label=${t("Title")} value=${task.text}
        readOnly=${!may("todo:write")} required save=${fieldSaver(task, "text")} onEnd=${leaveField} />
    </div>
    <${Needs} task=${task} />
    <${Description} task=${task} elements=${description} />
    <${Evidence} task=${task} />
    <${Properties} task=${task} after=${after} relatives=${relatives} />
    <${SubtaskList} task=${task} subtasks=${relatives.subtasks} />
    ${
      task.checklist.length > 0 &&
      html`<section><h3>${t("Checklist")}</h3><${Checklist} items=${task.checklist} /></section>`
    }
    <${Notes} task=${task} texts=${notes} />
    ${!isGone && html`<section><h3>${t("History")}</h3><${TaskHistory} task=${task.id} /></section>`}
  </div>`;
}

const ArchiveBanner = ({ reason }) =>
  html`<div class="banner" role="status" tabindex=${reason ? 0 : null}>
    <p>${t("This task is in the archive.")}</p>
    ${reason && html`<p class="quoted">${t("Reason: {text}", { text: reason })}</p>`}
  </div>`;

/** What was typed about a task that is no longer in the book, so that it can be copied. */
function Leftovers({ id }) {
  const texts = unsavedAbout(id);
  const draft = { isUnsaved: texts.length > 0, discard: () => discardUnsavedAbout(id) };
  return html`<div class="scrollable">
    ${texts.map(({ text }) => html`<div class="unsent"><p class="text">${text}</p></div>`)}
    <${Unsaved} draft=${draft} />
  </div>`;
}

/** Whether to keep showing a task that has left the book: yes, if someone was typing in its panel. */
function useKeptForTyping(isGone) {
  const isKept = useRef(false);
  if (!isGone) isKept.current = false;
  else if (isTyping() && document.activeElement.closest(".panel")) isKept.current = true;
  return isKept.current;
}

export function TaskPanel({ id }) {
  const query = useQuery("details", { task: id });
  const isGone = query.error?.code === "TASK_NOT_FOUND";
  const isKept = useKeptForTyping(isGone);
  const task = isGone ? null : query.data?.task;
  useLayoutEffect(() => {
    onScreen.opened = task;
    return () => {
      onScreen.opened = null;
    };
  });
  return html`<aside class="panel" tabindex="-1" aria-label=${t("Details")}>
    <header>
      ${task && html`<${Toolbar} task=${task} />`}
      <${IconButton} icon="x" label=${t("Close")} onClick=${closePanel} />
    </header>
    <${QueryError} query=${query} />
    ${task?.archived && html`<${ArchiveBanner} reason=${task.archive_reason} />`}
    ${(task || isKept) && html`<${Details} ...${query.data} isGone=${isGone} />`}
    ${isGone && !isKept && html`<${Leftovers} id=${id} />`}
  </aside>`;
}
