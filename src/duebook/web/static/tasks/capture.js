// Adding tasks in one line, with the reading of its date, tags and priority shown before saving.

import { html, Icon, IconButton, Keys } from "../components/basics.js";
import { draftOf, setDraft, TextBox } from "../components/field.js";
import { define } from "../core/commands.js";
import { inFull } from "../core/dates.js";
import { t } from "../core/language.js";
import { go } from "../core/route.js";
import { call } from "../core/server.js";
import { set, state } from "../core/state.js";
import { complain, write } from "../core/writes.js";
import { useEffect, useState } from "../vendor/hooks.js";
import { priorities } from "./choices.js";

const box = () => document.querySelector(".capture textarea");

export function focusCapture() {
  if (!box()) go("today");
  queueMicrotask(() => box()?.focus()); // after the redraw
}

define("add", [
  {
    label: () => t("New task"),
    icon: "plus",
    keys: ["N"],
    when: () => state.route[0] !== "agenda",
    run: focusCapture,
  },
]);

let adding = Promise.resolve();

async function read(text, literal) {
  if (literal) return text.split("\n").map((line) => ({ text: line }));
  return (await call("read-capture", { text })).tasks;
}

function Reading({ tasks, onLiteral }) {
  const [{ due, priority, tags }] = tasks;
  const chip = (icon, text) => html`<span class="chip read"><${Icon} name=${icon} />${text}</span>`;
  if (tasks.length > 1) return chip("list", t("{n} task|{n} tasks", { n: tasks.length }));
  if (!(due || priority || tags.length)) return null;
  return html`${due && chip("calendar", inFull(due))}
    ${priority && chip("flag", priorities()[priority])} ${tags.map((tag) => chip("hash", tag))}
    <${IconButton} icon="x" label=${t("Keep it all as the title")} onClick=${onLiteral} />`;
}

/** New tasks go to `list`, at the end of `step` if there is one. `due` is for those with none. */
export function Capture({ list, step, due, onLeaveStep }) {
  const name = `capture.${list.key}`;
  const text = draftOf(name)?.text ?? "";
  const [reading, setReading] = useState([]);
  const [literal, setLiteral] = useState(false);
  useEffect(() => {
    let wanted = true;
    const show = (tasks) => wanted && setReading(tasks);
    if (text.trim() && !literal) read(text, false).then(show, () => show([]));
    else show([]);
    return () => {
      wanted = false;
    };
  }, [text, literal]);

  async function add(sent) {
    const tasks = await read(sent, literal);
    const placed = tasks.map((task) => ({ ...task, due: task.due ?? due, group: step?.name }));
    const args = { tasks: placed, list: list.key, before: step?.followed_by };
    const said = t("Added to {place}", { place: list.name });
    const { refusal, results } = await write([["add", args]], { said, quiet: true });
    if (refusal) throw refusal;
    if (!state.opened) set({ cursor: results[0].ids.at(-1) });
  }

  function onEnter() {
    const sent = draftOf(name)?.text.trim();
    if (!sent) return;
    setDraft(name, null);
    setLiteral(false);
    adding = adding
      .then(() => add(sent))
      .catch((refusal) => {
        setDraft(name, { text: [sent, draftOf(name)?.text].filter(Boolean).join("\n") });
        complain(refusal);
      });
  }

  function onLiteral() {
    setLiteral(true);
    focusCapture();
  }

  return html`<div class="capture">
    <${Icon} name="plus" />
    <${TextBox} label=${t("New task")} placeholder=${t("New task")} value=${text} onEnter=${onEnter}
      enterkeyhint="done" onInput=${(event) => setDraft(name, { text: event.target.value })} />
    <div class="reading" role="status">
      ${text && reading.length > 0 && html`<${Reading} tasks=${reading} onLiteral=${onLiteral} />`}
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
