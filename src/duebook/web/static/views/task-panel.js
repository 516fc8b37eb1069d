// The side panel: everything about one task.

import { Activity } from "../agents/activity.js";
import { classes, Dot, html, Icon, IconButton, Markdown, Problem } from "../components/basics.js";
import { draftOf, Field, setDraft, TextBox } from "../components/field.js";
import { inWords } from "../core/dates.js";
import { nameOf, t } from "../core/language.js";
import { useQuery } from "../core/queries.js";
import { listOf } from "../core/state.js";
import { reminderInWords } from "../shell/notices.js";
import {
  archive,
  erase,
  restore,
  saving,
  toggleClaim,
  togglePin,
  update,
} from "../tasks/actions.js";
import * as choices from "../tasks/choices.js";
import { closePanel, openTaskMenu } from "../tasks/commands.js";
import { Due, Holder, Tick } from "../tasks/row.js";
import { openTask, placeOf, shown } from "../tasks/selection.js";
import { useLayoutEffect, useState } from "../vendor/hooks.js";
import { Checklist } from "./agents.js";

/** After Enter or Escape in a field, the keys act on the task again. */
const leaveField = () => document.activeElement.closest(".field")?.closest(".panel")?.focus();

const Fact = ({ icon, label, children }) =>
  html`<div><dt><${Icon} name=${icon} />${label}</dt><dd>${children}</dd></div>`;

function Facts({ task, after }) {
  const choice = (icon, label, choose, value) =>
    html`<${Fact} icon=${icon} label=${label}>
      <button class=${classes("value", { unset: !value })} title=${label}
        onClick=${() => choose([task])}>${value || t("None")}</button>
    <//>`;
  const removal = (name, value, label) => {
    const rest = task[name].filter((other) => other !== value);
    return html`<${IconButton} icon="x" label=${t("Remove {what}", { what: label })}
      onClick=${() => choices.setAll(task, name, rest)} />`;
  };
  const adder = (label, choose) =>
    html`<${IconButton} icon="plus" label=${label} onClick=${() => choose([task])} />`;
  const minutes = task.alarm_minutes_before;
  return html`<dl class="properties">
    ${choice("calendar", t("Due date"), choices.chooseDue, task.due && html`<${Due} task=${task} />`)}
    ${choice("bell", t("Reminder"), choices.chooseReminder, minutes !== null && reminderInWords(minutes))}
    ${choice("flag", t("Priority"), choices.choosePriority, choices.priorities()[task.priority])}
    ${choice("layers", t("Step"), choices.chooseStep, task.group)}
    ${choice("user", t("Claimed by"), toggleClaim, task.claimed_by && html`<${Holder} task=${task} />`)}
    <${Fact} icon="hash" label=${t("Tags")}>
      ${task.tags.map((tag) => html`<span class="chip">${tag}${removal("tags", tag, tag)}</span>`)}
      ${adder(t("Add a tag"), choices.chooseTag)}
    <//>
    <${Fact} icon="hourglass" label=${t("Waits for")}>
      ${after.map(
        (
          other,
        ) => html`<span class=${classes("dependency", { done: other.done || other.archived })}>
          <button class="value" onClick=${() => openTask(other.id)}>${other.text}</button>
          ${removal("after", other.id, other.text)}
        </span>`,
      )}
      ${adder(t("Wait for a task"), choices.chooseDependency)}
    <//>
  </dl>`;
}

function Description({ task, elements }) {
  const [editing, setEditing] = useState(false);
  const name = `description.${task.id}`;
  function onEnd() {
    setEditing(false);
    leaveField();
  }
  if (editing || draftOf(name)) {
    return html`<div class="description">
      <${Field} prose name=${name} label=${t("Description")} value=${task.description}
        focused=${editing} save=${saving(task, "description")} onEnd=${onEnd} />
    </div>`;
  }
  const onClick = ({ target }) =>
    target.closest("a") || !getSelection().isCollapsed || setEditing(true);
  return html`<div class="description" onClick=${onClick}>
    <${Markdown} elements=${elements} />
    <button class=${classes("quiet", { "on-focus": task.description })} onClick=${() => setEditing(true)}>
      ${task.description ? t("Edit the description") : t("Add a description")}
    </button>
  </div>`;
}

function Notes({ task, texts }) {
  const name = `note.${task.id}`;
  const text = draftOf(name)?.text ?? "";
  async function add() {
    if (!text.trim()) return;
    setDraft(name, null);
    const { refusal } = await update([task], [{ op: "note", text }]);
    if (refusal) setDraft(name, { text: text + (draftOf(name)?.text ?? "") });
  }
  return html`<section>
    <h3>${t("Notes")}</h3>
    ${task.notes.map(
      (note, n) => html`<article class="note">
        <p class="byline">
          <strong>${nameOf(note.author)}</strong> ${inWords(note.at)}
        </p>
        <${Markdown} elements=${texts[n]} />
      </article>`,
    )}
    <${TextBox} label=${t("Add a note")} placeholder=${t("Add a note")} value=${text} onEnter=${add}
      enterkeyhint="send" onInput=${(event) => setDraft(name, { text: event.target.value })} />
  </section>`;
}

function Tools({ task }) {
  const list = listOf(task.list_key);
  const tool = (icon, label, act, more) =>
    html`<${IconButton} icon=${icon} label=${label} onClick=${() => act([task])} ...${more} />`;
  return html`<button class="value" title=${t("Move to a list")}
      onClick=${() => choices.chooseList([task])}>
      <${Dot} color=${list?.color} /><span class="label">${placeOf(list)}</span>
    </button>
    <span class="id">${task.id}</span>
    ${
      task.archived
        ? [
            tool("archive-arrow-up", t("Restore"), restore),
            tool("trash", t("Delete permanently"), erase),
          ]
        : [
            tool("pin", t("Pin or unpin"), togglePin, { "aria-pressed": task.pinned }),
            tool("archive", t("Move to the archive"), archive),
          ]
    }
    ${tool("ellipsis", t("More"), openTaskMenu)}`;
}

function Details({ task, description, notes, after }) {
  return html`<div class="scrolls">
    <div class="headline">
      <${Tick} task=${task} />
      <${Field} name="title.${task.id}" label=${t("Title")} value=${task.text}
        save=${saving(task, "text")} onEnd=${leaveField} />
    </div>
    <${Description} task=${task} elements=${description} />
    <${Facts} task=${task} after=${after} />
    ${
      task.checklist.length > 0 &&
      html`<section><h3>${t("Checklist")}</h3><${Checklist} items=${task.checklist} /></section>`
    }
    <${Notes} task=${task} texts=${notes} />
    <section><h3>${t("History")}</h3><${Activity} task=${task.id} /></section>
  </div>`;
}

export function Panel({ id }) {
  const query = useQuery("details", { task: id });
  const details = query.error?.code === "TASK_NOT_FOUND" ? null : query.data;
  useLayoutEffect(() => {
    shown.opened = details?.task;
    return () => {
      shown.opened = null;
    };
  });
  return html`<aside class="panel" tabindex="-1" aria-label=${t("Details")}>
    <header>
      ${details && html`<${Tools} task=${details.task} />`}
      <${IconButton} icon="x" label=${t("Close")} onClick=${closePanel} />
    </header>
    <${Problem} query=${query} />
    ${details && html`<${Details} ...${details} />`}
  </aside>`;
}
