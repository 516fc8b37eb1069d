// The drafted tasks and decisions of a review, as rows to correct, reorder, remove and add to.

import { Icon, IconButton } from "../components/basics.js";
import { classes, html } from "../components/html.js";
import { TextBox } from "../components/text-box.js";
import { fullDate } from "../core/dates.js";
import { t } from "../core/language.js";
import { useLayoutEffect, useRef, useState } from "../vendor/hooks.js";

/** Give each task a key and the number of its step, so that renaming a step cannot merge two. */
export function asRows(tasks) {
  let step = 0;
  return tasks.map((task, key) => {
    if (key > 0 && task.group !== tasks[key - 1].group) step += 1;
    return { ...task, key, step, ticked: task.found && !task.filed };
  });
}

/** The rows that `task` waits for, out of those that are to be filed or already are. */
export const awaitedBy = (task, rows) =>
  task.after?.length
    ? rows.filter((row) => (row.ticked || row.filed) && task.after.includes(row.number))
    : [];

/** An empty row for the end of the last step. */
function blankRow(tasks) {
  const { step, group } = tasks.at(-1) ?? { step: 0, group: "" };
  const key = Math.max(0, ...tasks.map((task) => task.key)) + 1;
  return { key, step, group, text: "", description: "", ticked: true, found: true };
}

/** Move a task one row up (-1) or down (1). At the edge of its step it crosses into the next. */
function movedByOneRow(tasks, index, direction) {
  const task = tasks[index];
  const neighbour = tasks[index + direction];
  if (!neighbour) return tasks;
  if (neighbour.step === task.step)
    return tasks.with(index, neighbour).with(index + direction, task);
  return tasks.with(index, { ...task, step: neighbour.step, group: neighbour.group });
}

/** A due date or a wait, with the words that gave it. */
const Detail = ({ icon, text, quote, onRemove }) =>
  html`<div class="draft-detail">
    <${Icon} name=${icon} />
    <span>${text} <span class="hint">${t("“{text}”", { text: quote })}</span></span>
    <${IconButton} icon="x" label=${t("Leave out: {text}", { text })} onClick=${onRemove} />
  </div>`;

/** Without `onMove`, the row stays where it is. */
function DraftRow({ task, awaited = [], focused, onChange, onMove, onRemove }) {
  function onKeyDown(event) {
    const direction = onMove && event.altKey && { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    onMove(direction);
  }
  const edit = (name) => (event) => onChange({ [name]: event.target.value });
  const [hasDescription] = useState(task.description !== "");
  const description = html`<${TextBox} label=${t("Description")} multiline
    value=${task.description} onInput=${edit("description")} />`;
  return html`<div class=${classes("draft-task", { unticked: !task.ticked })} onKeyDown=${onKeyDown}>
    <input type="checkbox" aria-label=${task.text || t("Title")} checked=${task.ticked}
      onInput=${() => onChange({ ticked: !task.ticked })} />
    <div class="row-text">
      <${TextBox} label=${t("Title")} placeholder=${t("Title")} focused=${focused}
        value=${task.text} onInput=${edit("text")} />
      ${hasDescription && description}
      ${task.quote && html`<blockquote>${task.quote}</blockquote>`}
      ${
        task.due &&
        html`<${Detail} icon="calendar" text=${fullDate(task.due)} quote=${task.due_quote}
          onRemove=${() => onChange({ due: "" })} />`
      }
      ${
        awaited.length > 0 &&
        html`<${Detail} icon="hourglass" quote=${task.after_quote}
          text=${t("Waits for {what}", { what: awaited.map(({ text }) => text).join(", ") })}
          onRemove=${() => onChange({ after: [] })} />`
      }
      ${!task.found && html`<span class="chip not-found">${t("Not in the conversation")}</span>`}
      ${task.filed && html`<span class="chip">${t("Already filed as {id}", { id: task.filed })}</span>`}
    </div>
    <div class="tools">
      ${
        onMove &&
        html`<${IconButton} icon="chevron-up" label=${t("Move up")} onClick=${() => onMove(-1)} />
          <${IconButton} icon="chevron-down" label=${t("Move down")} onClick=${() => onMove(1)} />`
      }
      <${IconButton} icon="trash" label=${t("Remove")} onClick=${onRemove} />
    </div>
  </div>`;
}

/** `setTasks` takes a function of the present tasks. */
export function ReviewRows({ tasks, setTasks, hasSteps, disabled }) {
  const [added, setAdded] = useState(null);

  // A row loses the focus when it is moved in the page, so the focus is put back.
  const focusBeforeMove = useRef(null);
  useLayoutEffect(() => {
    focusBeforeMove.current?.focus();
    focusBeforeMove.current = null;
  });

  function move(index, direction) {
    focusBeforeMove.current = document.activeElement;
    setTasks((present) => movedByOneRow(present, index, direction));
  }

  function add() {
    const row = blankRow(tasks);
    setAdded(row);
    setTasks((present) => [...present, row]);
  }

  const change = (matches, fields) =>
    setTasks((present) => present.map((task) => (matches(task) ? { ...task, ...fields } : task)));
  const renameStep = (step, group) => change((task) => task.step === step, { group });
  const rows = (task, index) => [
    hasSteps &&
      task.step !== tasks[index - 1]?.step &&
      html`<input key="step ${task.step}" class="step" aria-label=${t("Step")}
        placeholder=${t("No step")} value=${task.group}
        onInput=${({ target }) => renameStep(task.step, target.value)} />`,
    html`<${DraftRow} key=${task.key} task=${task} focused=${task.key === added?.key}
      awaited=${awaitedBy(task, tasks)}
      onChange=${(fields) => change((other) => other.key === task.key, fields)}
      onMove=${(direction) => move(index, direction)}
      onRemove=${() => setTasks((present) => present.toSpliced(index, 1))} />`,
  ];
  return html`<fieldset class="draft-tasks" disabled=${disabled}>
    ${tasks.flatMap(rows)}
    <button key="add" class="text-button" onClick=${add}><${Icon} name="plus" />${t("Add a task")}</button>
  </fieldset>`;
}

export function DecisionRows({ decisions, setDecisions, disabled }) {
  if (!decisions.length) return null;
  const row = (decision, index) =>
    html`<${DraftRow} key=${decision.key} task=${decision}
      onChange=${(fields) => setDecisions((all) => all.with(index, { ...all[index], ...fields }))}
      onRemove=${() => setDecisions((all) => all.toSpliced(index, 1))} />`;
  return html`<fieldset class="draft-tasks" disabled=${disabled}>
    <legend><h3>${t("Decisions, which every later task must respect")}</h3></legend>
    ${decisions.map(row)}
  </fieldset>`;
}
