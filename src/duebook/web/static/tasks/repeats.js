// Making tasks repeat, with the agenda's rules, words and controls.

import { asSentence, CustomRepeat } from "../components/custom-repeat.js";
import { Dialog, openDialog } from "../components/dialog.js";
import { html } from "../components/html.js";
import { matching, pick } from "../components/picker.js";
import { Problem } from "../components/problems.js";
import { dayOf, today } from "../core/dates.js";
import { language, t } from "../core/language.js";
import { untilCurrent, useQuery } from "../core/queries.js";
import { call } from "../core/server.js";
import { write } from "../core/writes.js";
import { useRef, useState } from "../vendor/hooks.js";
import { edit } from "./actions.js";
import { loaded } from "./selection.js";
import { SOMEDAY } from "./snooze.js";

const CUSTOM = Symbol("custom");

/** A repeat is counted from the due date, else from the start. */
const countedFrom = ({ due, start }) => due ?? (start === SOMEDAY ? null : start);

const question = (task, repeat) => ({
  start: countedFrom(task),
  recurrence: task.recurrence,
  repeat,
  language: language(),
});

export function RepeatInWords({ task }) {
  const { data } = useQuery("task-repeat-choices", question(task), { keepPrevious: true });
  return data ? asSentence(data.custom.words) : "…";
}

const undatedOf = (tasks) => loaded(tasks).filter((task) => !countedFrom(task));

/** A rule is worded from the first task's day, which may not be that of the others. */
function remarkOn(tasks) {
  const days = new Set(loaded(tasks).map((task) => dayOf(countedFrom(task) ?? today())));
  const remarks = [
    undatedOf(tasks).length > 0 && t("First due today"),
    days.size > 1 && t("Each from its own date"),
  ];
  return remarks.filter(Boolean).join(" · ");
}

/** Tasks with no date to count from become due today, as the dialogs say. */
function setRepeat(tasks, recurrence) {
  const options = { confirmation: t("Repeat changed"), silentRefusal: true };
  const undated = recurrence ? undatedOf(tasks) : [];
  if (!undated.length) return edit(tasks, { recurrence }, options);
  const op = (task) => ({
    op: "edit",
    task: task.id,
    recurrence,
    due: undated.includes(task) ? today() : undefined,
  });
  return write([["update", { ops: tasks.map(op) }]], options);
}

function CustomDialog({ tasks, close }) {
  const [repeat, setControls] = useState({});
  const [refusal, setRefusal] = useState(null);
  const isSaving = useRef(false);
  const query = useQuery("task-repeat-choices", question(tasks[0], repeat), { keepPrevious: true });

  async function onSubmit(event) {
    event.preventDefault();
    if (isSaving.current) return;
    isSaving.current = true;
    const isAnswered = await untilCurrent(query);
    const outcome = isAnswered && (await setRepeat(tasks, query.data.custom.value));
    isSaving.current = false;
    if (outcome?.refusal) setRefusal(outcome.refusal);
    else if (outcome) close();
  }

  function onChange(changed) {
    setControls(changed);
    setRefusal(null);
  }

  return html`<${Dialog} title=${t("Repeats")} className="editor" holdsText close=${close}>
    <form onSubmit=${onSubmit}>
      <${CustomRepeat} query=${query} form=${{ repeat }} onChange=${onChange}>
        <${Problem} refusal=${refusal ?? query.error} />
      <//>
      ${remarkOn(tasks) && html`<p class="hint full-width">${remarkOn(tasks)}</p>`}
      <footer class="full-width"><button class="button primary">${t("Save")}</button></footer>
    </form>
  <//>`;
}

export async function chooseRepeat(tasks) {
  const hint = remarkOn(tasks);
  const option = ({ value, words }) => ({ label: asSentence(words), hint, value });
  async function options(text) {
    const { choices } = await call("task-repeat-choices", question(tasks[0]));
    const all = [
      ...choices.map(option),
      { label: t("Custom…"), value: CUSTOM },
      { label: t("Never"), value: null },
    ];
    return all.filter(({ label }) => matching([{ label }], text).length);
  }
  const save = (value) => (value === CUSTOM ? { isCustom: true } : setRepeat(tasks, value));
  const outcome = await pick({ title: t("Repeats"), options, save });
  if (outcome?.isCustom) openDialog(CustomDialog, { tasks });
}
