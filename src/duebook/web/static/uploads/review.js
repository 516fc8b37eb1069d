// Reviewing drafted tasks: the person corrects them before anything is created.

import { IconButton } from "../components/basics.js";
import { Dialog } from "../components/dialog.js";
import { classes, html } from "../components/html.js";
import { TextBox } from "../components/text-box.js";
import { t } from "../core/language.js";
import { go } from "../core/route.js";
import { refusalMessage } from "../core/toasts.js";
import { BATCH_LIMIT, write } from "../core/writes.js";
import { useLayoutEffect, useRef, useState } from "../vendor/hooks.js";
import { DestinationButton, destinationOf } from "./destination.js";

export const draftedBy = ({ model }) =>
  model ? t("Drafted by {model}.", { model }) : t("Drafted by rules, with no model.");

/** Give each task a key and the number of its step, so that renaming a step cannot merge two. */
function withStepNumbers(tasks) {
  let step = 0;
  return tasks.map((task, key) => {
    if (key > 0 && task.group !== tasks[key - 1].group) step += 1;
    return { ...task, key, step, ticked: task.found };
  });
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

function DraftTask({ task, onChange, onMove, onRemove }) {
  function onKeyDown(event) {
    const direction = event.altKey && { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    onMove(direction);
  }
  const edit = (name) => (event) => onChange({ [name]: event.target.value });
  const box = (name, label) =>
    html`<${TextBox} label=${label} value=${task[name]} onInput=${edit(name)}
      multiline=${name !== "text"} />`;
  const [hasDescription] = useState(task.description !== "");
  return html`<div class=${classes("draft-task", { unticked: !task.ticked })} onKeyDown=${onKeyDown}>
    <input type="checkbox" aria-label=${task.text || t("Title")} checked=${task.ticked}
      onInput=${() => onChange({ ticked: !task.ticked })} />
    <div class="row-text">
      ${box("text", t("Title"))} ${hasDescription && box("description", t("Description"))}
      ${task.quote && html`<blockquote>${task.quote}</blockquote>`}
      ${!task.found && html`<span class="chip not-found">${t("Not in the conversation")}</span>`}
    </div>
    <div class="tools">
      <${IconButton} icon="chevron-up" label=${t("Move up")} onClick=${() => onMove(-1)} />
      <${IconButton} icon="chevron-down" label=${t("Move down")} onClick=${() => onMove(1)} />
      <${IconButton} icon="trash" label=${t("Remove")} onClick=${onRemove} />
    </div>
  </div>`;
}

export function Review({ draft, list, onBack, onCreated, close }) {
  const [tasks, setTasks] = useState(() => withStepNumbers(draft.tasks));
  const [destination, setDestination] = useState(destinationOf(list));
  const [refusal, setRefusal] = useState(null);
  const busy = useRef(false);
  const chosen = tasks.filter((task) => task.ticked && task.text.trim());
  const count = chosen.length;

  // A row loses the focus when it is moved in the page, so the focus is put back.
  const focused = useRef(null);
  focused.current = document.activeElement;
  useLayoutEffect(() => focused.current.focus(), [tasks]);

  async function create() {
    if (busy.current) return;
    busy.current = true;
    const added = chosen.map(({ text, group, description }) => ({ text, group, description }));
    const args = {
      tasks: added,
      project: destination.project,
      list: destination.list,
      create_list: Boolean(destination.isNew),
    };
    const confirmation = t("{n} task created|{n} tasks created", { n: count });
    const outcome = await write([["add", args]], { confirmation, silentRefusal: true });
    busy.current = false;
    if (outcome.refusal) return setRefusal(outcome.refusal);
    onCreated();
    close();
    go("list", outcome.results[0].list_key);
  }

  const change = (matches, fields) =>
    setTasks((previous) => previous.map((task) => (matches(task) ? { ...task, ...fields } : task)));
  const renameStep = (step, group) => change((task) => task.step === step, { group });
  const hasSteps = draft.tasks.some((task) => task.group);
  const rows = (task, index) => [
    hasSteps &&
      task.step !== tasks[index - 1]?.step &&
      html`<input key="step ${task.step}" class="step" aria-label=${t("Step")}
        placeholder=${t("No step")} value=${task.group}
        onInput=${({ target }) => renameStep(task.step, target.value)} />`,
    html`<${DraftTask} key=${task.key} task=${task}
      onChange=${(fields) => change((other) => other.key === task.key, fields)}
      onMove=${(direction) => setTasks(movedByOneRow(tasks, index, direction))}
      onRemove=${() => setTasks(tasks.toSpliced(index, 1))} />`,
  ];
  const tooMany =
    count > BATCH_LIMIT && t("A plan has at most {n} tasks. Untick some.", { n: BATCH_LIMIT });
  const problem = tooMany || (refusal && refusalMessage(refusal));
  return html`<${Dialog} title=${t("New tasks from this conversation")} className="upload"
    holdsText close=${close}>
    <p class="intro">
      ${t("Nothing is created until you press Create. Edit, remove, pick a list.")}
      <span class="hint">${draftedBy(draft)} ${draft.warning}</span>
    </p>
    <div class="body bordered" tabindex="0" autofocus>${tasks.flatMap(rows)}</div>
    <div class="status" role="status">${problem && html`<p class="problem">${problem}</p>`}</div>
    <footer>
      <${DestinationButton} destination=${destination} onChange=${setDestination} />
      <button class="button" onClick=${onBack}>${t("Back")}</button>
      <button class="button primary" disabled=${!count || tooMany} onClick=${create}>
        ${t("Create {n} task|Create {n} tasks", { n: count })}
      </button>
    </footer>
  <//>`;
}
