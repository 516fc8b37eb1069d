// The side panel: everything about one task.

import { Activity } from "../agents/activity.js";
import { Checklist } from "../agents/checklist.js";
import { Dot, IconButton } from "../components/basics.js";
import { Field } from "../components/field.js";
import { classes, html } from "../components/html.js";
import { Markdown } from "../components/markdown.js";
import { QueryError } from "../components/page.js";
import { TextBox } from "../components/text-box.js";
import { relativeDate } from "../core/dates.js";
import { draftOf, setDraft } from "../core/drafts.js";
import { authorName, t } from "../core/language.js";
import { useQuery } from "../core/queries.js";
import { listOf } from "../core/state.js";
import {
  archive,
  deletePermanently,
  fieldSaver,
  restore,
  togglePin,
  update,
} from "../tasks/actions.js";
import { chooseList } from "../tasks/choices.js";
import { closePanel, openTaskMenu } from "../tasks/commands.js";
import { Properties } from "../tasks/properties.js";
import { onScreen } from "../tasks/selection.js";
import { Tick } from "../tasks/status.js";
import { useLayoutEffect, useState } from "../vendor/hooks.js";

/** After Enter or Escape in a field, the keys act on the task again. */
const leaveField = () => document.activeElement.closest(".field")?.closest(".panel")?.focus();

function Description({ task, elements }) {
  const [editing, setEditing] = useState(false);
  const draftName = `description.${task.id}`;
  function onEnd() {
    setEditing(false);
    leaveField();
  }
  if (editing || draftOf(draftName)) {
    return html`<div class="description">
      <${Field} multiline name=${draftName} label=${t("Description")} value=${task.description}
        focused=${editing} save=${fieldSaver(task, "description")} onEnd=${onEnd} />
    </div>`;
  }
  function onClick({ target }) {
    const isSelectingText = !getSelection().isCollapsed;
    if (!target.closest("a") && !isSelectingText) setEditing(true);
  }
  return html`<div class="description" onClick=${onClick}>
    <${Markdown} elements=${elements} />
    <button class=${classes("text-button", { "visible-on-focus": task.description })}
      onClick=${() => setEditing(true)}>
      ${task.description ? t("Edit the description") : t("Add a description")}
    </button>
  </div>`;
}

function Notes({ task, texts }) {
  const draftName = `note.${task.id}`;
  const text = draftOf(draftName)?.text ?? "";
  async function add() {
    if (!text.trim()) return;
    setDraft(draftName, null);
    const { refusal } = await update([task], [{ op: "note", text }]);
    if (refusal) setDraft(draftName, { text: text + (draftOf(draftName)?.text ?? "") });
  }
  return html`<section>
    <h3>${t("Notes")}</h3>
    ${task.notes.map(
      (note, index) => html`<article class="note">
        <p class="byline">
          <strong>${authorName(note.author)}</strong> ${relativeDate(note.at)}
        </p>
        <${Markdown} elements=${texts[index]} />
      </article>`,
    )}
    <${TextBox} label=${t("Add a note")} placeholder=${t("Add a note")} value=${text} onEnter=${add}
      enterkeyhint="send" onInput=${(event) => setDraft(draftName, { text: event.target.value })} />
  </section>`;
}

function Toolbar({ task }) {
  const list = listOf(task.list_key);
  const listPath = [list?.project, list?.name].filter(Boolean).join(" › ");
  const button = (icon, label, act, attributes) =>
    html`<${IconButton} icon=${icon} label=${label} onClick=${() => act([task])} ...${attributes} />`;
  return html`<button class="value" title=${t("Move to a list")}
      onClick=${() => chooseList([task])}>
      <${Dot} color=${list?.color} /><span class="label">${listPath}</span>
    </button>
    <span class="id">${task.id}</span>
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

function Details({ task, description, notes, after }) {
  return html`<div class="scrollable">
    <div class="headline">
      <${Tick} task=${task} />
      <${Field} name="title.${task.id}" label=${t("Title")} value=${task.text}
        save=${fieldSaver(task, "text")} onEnd=${leaveField} />
    </div>
    <${Description} task=${task} elements=${description} />
    <${Properties} task=${task} after=${after} />
    ${
      task.checklist.length > 0 &&
      html`<section><h3>${t("Checklist")}</h3><${Checklist} items=${task.checklist} /></section>`
    }
    <${Notes} task=${task} texts=${notes} />
    <section><h3>${t("History")}</h3><${Activity} task=${task.id} /></section>
  </div>`;
}

export function TaskPanel({ id }) {
  const query = useQuery("details", { task: id });
  const details = query.error?.code === "TASK_NOT_FOUND" ? null : query.data;
  useLayoutEffect(() => {
    onScreen.opened = details?.task;
    return () => {
      onScreen.opened = null;
    };
  });
  return html`<aside class="panel" tabindex="-1" aria-label=${t("Details")}>
    <header>
      ${details && html`<${Toolbar} task=${details.task} />`}
      <${IconButton} icon="x" label=${t("Close")} onClick=${closePanel} />
    </header>
    <${QueryError} query=${query} />
    ${details && html`<${Details} ...${details} />`}
  </aside>`;
}
