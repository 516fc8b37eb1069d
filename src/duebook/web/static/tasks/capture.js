// The box that adds a task from one line. The parsed date, tags and priority are shown first.

import { Icon, IconButton, Keys } from "../components/basics.js";
import { html } from "../components/html.js";
import { TextBox } from "../components/text-box.js";
import { defineCommands } from "../core/commands.js";
import { fullDate } from "../core/dates.js";
import { draftOf, setDraft } from "../core/drafts.js";
import { t } from "../core/language.js";
import { go } from "../core/route.js";
import { call } from "../core/server.js";
import { setState, state } from "../core/state.js";
import { showRefusal } from "../core/toasts.js";
import { write } from "../core/writes.js";
import { useEffect, useState } from "../vendor/hooks.js";
import { priorityNames } from "./choices.js";

const captureBox = () => document.querySelector(".capture textarea");

export function focusCapture() {
  if (!captureBox()) go("today");
  queueMicrotask(() => captureBox()?.focus()); // after the redraw
}

defineCommands("add", [
  {
    label: () => t("New task"),
    icon: "plus",
    keys: ["N"],
    when: () => state.route[0] !== "agenda",
    run: focusCapture,
  },
]);

/** Additions are sent one at a time, in the order that they were typed. */
let additions = Promise.resolve();

/** The tasks in some lines. With `literal`, each line is a title and nothing more. */
async function parseTasks(text, literal) {
  if (literal) return text.split("\n").map((line) => ({ text: line }));
  return (await call("read-capture", { text })).tasks;
}

function ParsedFields({ tasks, onLiteral }) {
  const [{ due, priority, tags }] = tasks;
  const chip = (icon, text) =>
    html`<span class="chip parsed"><${Icon} name=${icon} />${text}</span>`;
  if (tasks.length > 1) return chip("list", t("{n} task|{n} tasks", { n: tasks.length }));
  if (!(due || priority || tags.length)) return null;
  return html`${due && chip("calendar", fullDate(due))}
    ${priority && chip("flag", priorityNames()[priority])} ${tags.map((tag) => chip("hash", tag))}
    <${IconButton} icon="x" label=${t("Keep it all as the title")} onClick=${onLiteral} />`;
}

/** New tasks go to `list`, at the end of `step` if there is one. `due` is the default due date. */
export function Capture({ list, step, due, onLeaveStep }) {
  const draftName = `capture.${list.key}`;
  const text = draftOf(draftName)?.text ?? "";
  const [parsed, setParsed] = useState([]);
  const [literal, setLiteral] = useState(false);
  useEffect(() => {
    let isCurrent = true;
    const show = (tasks) => {
      if (isCurrent) setParsed(tasks);
    };
    if (text.trim() && !literal) parseTasks(text, false).then(show, () => show([]));
    else show([]);
    return () => {
      isCurrent = false;
    };
  }, [text, literal]);

  async function add(sent) {
    const tasks = await parseTasks(sent, literal);
    const placed = tasks.map((task) => ({ ...task, due: task.due ?? due, group: step?.name }));
    const args = { tasks: placed, list: list.key, before: step?.followed_by };
    const confirmation = t("Added to {place}", { place: list.name });
    const { refusal, results } = await write([["add", args]], {
      confirmation,
      silentRefusal: true,
    });
    if (refusal) throw refusal;
    if (!state.opened) setState({ cursor: results[0].ids.at(-1) });
  }

  function onEnter() {
    const sent = draftOf(draftName)?.text.trim();
    if (!sent) return;
    setDraft(draftName, null);
    setLiteral(false);
    additions = additions
      .then(() => add(sent))
      .catch((refusal) => {
        const typedSince = draftOf(draftName)?.text;
        setDraft(draftName, { text: typedSince ? `${sent}\n${typedSince}` : sent });
        showRefusal(refusal);
      });
  }

  function onLiteral() {
    setLiteral(true);
    focusCapture();
  }

  return html`<div class="capture">
    <${Icon} name="plus" />
    <${TextBox} label=${t("New task")} placeholder=${t("New task")} value=${text} onEnter=${onEnter}
      enterkeyhint="done" onInput=${(event) => setDraft(draftName, { text: event.target.value })} />
    <div class="parsed-fields" role="status">
      ${text && parsed.length > 0 && html`<${ParsedFields} tasks=${parsed} onLiteral=${onLiteral} />`}
      ${
        step &&
        html`<button class="chip" title=${t("No step")} onClick=${onLeaveStep}>
          <${Icon} name="layers" />${step.name}<${Icon} name="x" />
        </button>`
      }
    </div>
    ${!text && html`<span class="tip">${t("Try: Water the plants friday #home !high")}</span>`}
    <${Keys} keys="N" />
  </div>`;
}
