// A drafted plan, for the person to put right before anything is created.

import { classes, html, IconButton } from "../components/basics.js";
import { Dialog } from "../components/dialog.js";
import { TextBox } from "../components/field.js";
import { t } from "../core/language.js";
import { go } from "../core/route.js";
import { BATCH_LIMIT, explain, write } from "../core/writes.js";
import { useLayoutEffect, useRef, useState } from "../vendor/hooks.js";
import { Place, placeOf } from "./files.js";

export const draftedBy = ({ model }) =>
  model ? t("Drafted by {model}.", { model }) : t("Drafted by rules, with no model.");

/** `step` counts the runs of one group, whose names may then be edited without merging them. */
function numbered(tasks) {
  let step = 0;
  return tasks.map((task, key) => {
    if (key && task.group !== tasks[key - 1].group) step += 1;
    return { ...task, key, step, ticked: task.found };
  });
}

/** As on the board, a task at the edge of its step first crosses into the next one. */
function moved(tasks, place, by) {
  const [task, other] = [tasks[place], tasks[place + by]];
  if (!other) return tasks;
  if (other.step === task.step) return tasks.with(place, other).with(place + by, task);
  return tasks.with(place, { ...task, step: other.step, group: other.group });
}

function Drafted({ task, onChange, onMove, onRemove }) {
  function onKeyDown(event) {
    const by = event.altKey && { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!by) return;
    event.preventDefault();
    onMove(by);
  }
  const edit = (name) => (event) => onChange({ [name]: event.target.value });
  const box = (name, label) =>
    html`<${TextBox} label=${label} value=${task[name]} onInput=${edit(name)} prose=${name !== "text"}
      onEnter=${() => {}} />`;
  const [hasDescription] = useState(task.description !== "");
  return html`<div class=${classes("drafted", { unticked: !task.ticked })} onKeyDown=${onKeyDown}>
    <input type="checkbox" aria-label=${task.text || t("Title")} checked=${task.ticked}
      onInput=${() => onChange({ ticked: !task.ticked })} />
    <div class="words">
      ${box("text", t("Title"))} ${hasDescription && box("description", t("Description"))}
      ${task.quote && html`<blockquote>${task.quote}</blockquote>`}
      ${!task.found && html`<span class="chip unfound">${t("Not in the conversation")}</span>`}
    </div>
    <div class="tools">
      <${IconButton} icon="chevron-up" label=${t("Move up")} onClick=${() => onMove(-1)} />
      <${IconButton} icon="chevron-down" label=${t("Move down")} onClick=${() => onMove(1)} />
      <${IconButton} icon="trash" label=${t("Remove")} onClick=${onRemove} />
    </div>
  </div>`;
}

export function Review({ draft, list, onBack, onCreated, close }) {
  const [tasks, setTasks] = useState(() => numbered(draft.tasks));
  const [place, setPlace] = useState(placeOf(list));
  const [refusal, setRefusal] = useState(null);
  const busy = useRef(false);
  const chosen = tasks.filter((task) => task.ticked && task.text.trim());
  const n = chosen.length;

  // A row loses the focus when it is moved in the page.
  const focused = useRef(null);
  focused.current = document.activeElement;
  useLayoutEffect(() => focused.current.focus(), [tasks]);

  async function create() {
    if (busy.current) return;
    busy.current = true;
    const added = chosen.map(({ text, group, description }) => ({ text, group, description }));
    const args = {
      tasks: added,
      project: place.project,
      list: place.list,
      create_list: !place.color,
    };
    const said = t("{n} task created|{n} tasks created", { n });
    const { refusal, results } = await write([["add", args]], { said, quiet: true });
    busy.current = false;
    if (refusal) return setRefusal(refusal);
    onCreated();
    close();
    go("list", results[0].list_key);
  }

  const change = (concerns, fields) =>
    setTasks((now) => now.map((it) => (concerns(it) ? { ...it, ...fields } : it)));
  const hasSteps = draft.tasks.some((task) => task.group);
  const rows = (task, at) => [
    hasSteps &&
      task.step !== tasks[at - 1]?.step &&
      html`<input key="step ${task.step}" class="step" aria-label=${t("Step")} placeholder=${t("No step")}
        value=${task.group}
        onInput=${({ target }) => change((it) => it.step === task.step, { group: target.value })} />`,
    html`<${Drafted} key=${task.key} task=${task}
      onChange=${(fields) => change((it) => it.key === task.key, fields)}
      onMove=${(by) => setTasks(moved(tasks, at, by))} onRemove=${() => setTasks(tasks.toSpliced(at, 1))} />`,
  ];
  const tooMany =
    n > BATCH_LIMIT && t("A plan has at most {n} tasks. Untick some.", { n: BATCH_LIMIT });
  const problem = tooMany || (refusal && explain(refusal));
  return html`<${Dialog} title=${t("New tasks from this conversation")} kind="intake" holdsText close=${close}>
    <p class="lead">
      ${t("Nothing is created until you press Create. Edit, remove, pick a list.")}
      <span class="hint">${draftedBy(draft)} ${draft.warning}</span>
    </p>
    <div class="body ruled" tabindex="0" autofocus>${tasks.flatMap(rows)}</div>
    <div class="news" role="status">${problem && html`<p class="problem">${problem}</p>`}</div>
    <footer>
      <${Place} place=${place} onChange=${setPlace} />
      <button class="button" onClick=${onBack}>${t("Back")}</button>
      <button class="button primary" disabled=${!n || tooMany} onClick=${create}>
        ${t("Create {n} task|Create {n} tasks", { n })}
      </button>
    </footer>
  <//>`;
}
