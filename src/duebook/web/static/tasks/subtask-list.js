// A task's subtasks in its panel, and the box that adds one.

import { Progress } from "../components/basics.js";
import { useComposer } from "../components/composer.js";
import { classes, html } from "../components/html.js";
import { TextBox } from "../components/text-box.js";
import { t } from "../core/language.js";
import { enterTask } from "../core/panel.js";
import { withRetries } from "../core/requests.js";
import { may, setState, state } from "../core/state.js";
import { write } from "../core/writes.js";
import { useLayoutEffect } from "../vendor/hooks.js";
import { parseTasks, Reading } from "./capture.js";
import { RowState, Tick } from "./status.js";
import { setFolded } from "./subtasks.js";
import { unsavedAbout } from "./unsaved.js";

async function addSubtasks(parent, { id, text, literal }) {
  const parsed = await withRetries(() => parseTasks(text.trim(), literal));
  const tasks = parsed.map((task) => ({ ...task, parent: parent.id }));
  setFolded(parent.list_key, parent.id, false);
  const confirmation = t("Added to {place}", { place: parent.text });
  return write([["add", { tasks, request_id: id }]], { confirmation, silentRefusal: true });
}

const stopAdding = () => setState({ splitting: null });

function NewSubtask({ task }) {
  const name = `subtask.${task.id}`;
  const { draft, box, mark, failures } = useComposer(name, (entry) => addSubtasks(task, entry));
  useLayoutEffect(() => () => state.splitting === task.id && stopAdding(), []);
  function onBlur() {
    if (document.hasFocus() && state.splitting === task.id) stopAdding();
  }
  return html`<${TextBox} label=${t("Add a subtask")} placeholder=${t("Add a subtask")}
      enterkeyhint="done" focused=${state.splitting === task.id} onBlur=${onBlur}
      onFocus=${() => setState({ splitting: task.id })}
      onEscape=${() => document.querySelector(".panel").focus()} ...${box} />
    <div class="parsed-fields" role="status"><${Reading} name=${name} draft=${draft} /></div>
    ${failures}${mark}`;
}

const subtaskLine = (subtask) =>
  html`<li key=${subtask.id} class=${classes("dependency", { done: subtask.done })}>
    <${Tick} task=${subtask} tabindex="0" />
    <button class="value" onClick=${() => enterTask(subtask.id)}>${subtask.text}</button>
    <span class="metadata"><${RowState} task=${subtask} /></span>
  </li>`;

export function SubtaskList({ task, subtasks }) {
  const hasText = unsavedAbout(task.id).some(({ name }) => name.startsWith("subtask."));
  const isAdding = state.splitting === task.id || hasText;
  if (!(subtasks.length || isAdding)) return null;
  const unlisted = (task.subtasks?.total ?? 0) - subtasks.length;
  return html`<section class="subtask-list">
    <h3>${t("Subtasks")} ${task.subtasks && html`<${Progress} ...${task.subtasks} />`}</h3>
    <ul>${subtasks.map(subtaskLine)}</ul>
    ${unlisted > 0 && html`<p class="hint">${t("and {n} more", { n: unlisted })}</p>`}
    ${may("todo:write") && (isAdding || !task.archived) && html`<${NewSubtask} task=${task} />`}
  </section>`;
}
