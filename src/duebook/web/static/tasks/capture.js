// The box that adds a task from one line. What is read from its end is shown first.

import { Icon, IconButton, Keys } from "../components/basics.js";
import { useComposer } from "../components/composer.js";
import { html } from "../components/html.js";
import { pick } from "../components/picker.js";
import { TextBox } from "../components/text-box.js";
import { defineCommands } from "../core/commands.js";
import { fullDate } from "../core/dates.js";
import { setDraft } from "../core/drafts.js";
import { t } from "../core/language.js";
import { withRetries } from "../core/requests.js";
import { go } from "../core/route.js";
import { call, Refusal } from "../core/server.js";
import { drawn, listOf, may, setState, state } from "../core/state.js";
import { write } from "../core/writes.js";
import { useEffect, useState } from "../vendor/hooks.js";
import { priorityNames } from "./choices.js";
import { currentFilter, NOBODY } from "./list-address.js";
import { listOptions } from "./lists.js";
import { RepeatInWords } from "./repeats.js";
import { onScreen } from "./selection.js";

const captureBox = () => document.querySelector(".capture textarea");

/** Where Today's new tasks go. A teammate may have no such list. */
export const ownList = () => state.lists.find((list) => list.builtin === "wip");

export async function focusCapture() {
  if (!captureBox()) {
    if (ownList()) go("today");
    else go("list", state.lastList ?? state.lists[0]?.key);
  }
  await drawn();
  captureBox()?.focus();
}

defineCommands("add", [
  {
    label: () => t("New task"),
    icon: "plus",
    keys: ["N"],
    when: () => state.route[0] !== "agenda" && state.lists.length > 0,
    run: focusCapture,
  },
]);

/** The tasks in some lines. With `literal`, each line is a title and nothing more. */
export async function parseTasks(text, literal) {
  if (literal) return text.split("\n").map((line) => ({ text: line }));
  return (await call("read-capture", { text })).tasks;
}

function ParsedFields({ tasks, onLiteral }) {
  const [{ due, start, recurrence, priority, tags }] = tasks;
  const chip = (icon, text) =>
    html`<span class="chip parsed"><${Icon} name=${icon} />${text}</span>`;
  if (tasks.length > 1) return chip("list", t("{n} task|{n} tasks", { n: tasks.length }));
  if (!(due || start || recurrence || priority || tags.length)) return null;
  return html`${recurrence && chip("repeat", html`<${RepeatInWords} task=${tasks[0]} />`)}
    ${start && chip("alarm-clock", fullDate(start))} ${due && chip("calendar", fullDate(due))}
    ${priority && chip("flag", priorityNames()[priority])} ${tags.map((tag) => chip("hash", tag))}
    <${IconButton} icon="x" label=${t("Keep it all as the title")} onClick=${onLiteral} />`;
}

/** Give the tasks that a draft would make, as far as they are known yet. */
function useParsedTasks(draft) {
  const [parsed, setParsed] = useState([]);
  const text = draft && !draft.literal ? draft.text.trim() : "";
  useEffect(() => {
    let isCurrent = true;
    const show = (tasks) => {
      if (isCurrent) setParsed(tasks);
    };
    if (text) parseTasks(text, false).then(show, () => show([]));
    else show([]);
    return () => {
      isCurrent = false;
    };
  }, [text]);
  return text ? parsed : [];
}

/** What the draft of the box with this name is read as, besides its title. */
export function Reading({ name, draft }) {
  const parsed = useParsedTasks(draft);
  function onLiteral() {
    setDraft(name, { ...draft, literal: true });
    document.querySelector(`[data-draft="${name}"]`).focus();
  }
  return parsed.length > 0 && html`<${ParsedFields} tasks=${parsed} onLiteral=${onLiteral} />`;
}

/** The list with this key or, if it was removed, the one that the person chooses instead. */
async function destination(key) {
  const list =
    listOf(key) ?? (await pick({ title: t("Add to which list?"), options: listOptions() }));
  if (!list) throw new Refusal("LIST_NOT_FOUND");
  return list;
}

/** A task that is added to a filtered list takes its tags and assignee, or it would not show. */
function fieldsToMatch({ tags = [], assignee } = {}, task) {
  return { tags: [...(task.tags ?? []), ...tags], assignee: assignee === NOBODY ? null : assignee };
}

async function addTasks({ id, text, literal, listKey, step, due, filter }) {
  const list = await destination(listKey);
  const tasks = await withRetries(() => parseTasks(text.trim(), literal));
  const placed = tasks.map((task) => ({
    ...task,
    due: task.due ?? due,
    group: step,
    ...fieldsToMatch(filter, task),
  }));
  // The step's end is looked up last, since tasks may have come and gone.
  const steps = onScreen.list?.key === list.key ? onScreen.sections : [];
  const before = steps.findLast(({ name }) => name === step)?.followed_by;
  const args = { tasks: placed, list: list.key, before, request_id: id };
  const confirmation = t("Added to {place}", { place: list.name });
  const outcome = await write([["add", args]], { confirmation, silentRefusal: true });
  // Once the person has left the box, the cursor is theirs.
  const isInBox = document.activeElement === captureBox() && !state.opened;
  if (isInBox && !outcome.refusal) setState({ cursor: outcome.results[0].ids.at(-1) });
  return outcome;
}

/** New tasks go to the end of the named `step`, if there is one. `due` is the default due date. */
export function Capture({ listKey, step, due, onLeaveStep }) {
  const name = `capture.${listKey}`;
  const context = { listKey, step, due, filter: currentFilter() };
  const { draft, box, mark, failures } = useComposer(name, addTasks, context);

  if (!may("todo:write")) return null;
  return html`<div class="capture">
      <${Icon} name="plus" />
      <${TextBox} label=${t("New task")} placeholder=${t("New task")} enterkeyhint="done" ...${box} />
      <div class="parsed-fields" role="status">
        ${mark}
        <${Reading} name=${name} draft=${draft} />
        ${
          step &&
          html`<button class="chip" title=${t("No step")} onClick=${onLeaveStep}>
            <${Icon} name="layers" />${step}<${Icon} name="x" />
          </button>`
        }
      </div>
      ${!draft && html`<span class="tip">${t("Try: Water the plants friday #home !high")}</span>`}
      <${Keys} keys="N" />
    </div>
    ${failures}`;
}
