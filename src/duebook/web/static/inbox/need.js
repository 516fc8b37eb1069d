// A question, a submission or a lapsed claim, with the controls that deal with it.

import { Keys, progressOf } from "../components/basics.js";
import { html } from "../components/html.js";
import { singleClick } from "../core/clicks.js";
import { relativeDate } from "../core/dates.js";
import { authorName, t } from "../core/language.js";
import { may } from "../core/state.js";
import { answer, approve, needOf, releaseLapsed } from "../tasks/verdicts.js";
import { ReplyBox } from "./reply-box.js";

export const NEED_ICONS = {
  question: "message-circle-question-mark",
  review: "eye",
  lapsed: "clock",
};

/** Who wants what, as in "Codex asks · Today 9:30". */
export function needInWords(task) {
  const said = (words, at) => `${words} · ${relativeDate(at)}`;
  switch (needOf(task)) {
    case "question":
      return said(t("{who} asks", { who: authorName(task.question.author) }), task.question.at);
    case "review":
      return said(t("{who} asks for a review", { who: authorName(task.done_by) }), task.done_at);
    default:
      return t("The claim of {who} has lapsed", { who: authorName(task.claimed_by) });
  }
}

function lapsedInWords({ checklist }) {
  const { done, total } = progressOf(checklist);
  return total > 0 ? t("Its checklist stopped at {done} of {total}.", { done, total }) : "";
}

/** What the person has to read. */
export function NeedText({ task }) {
  const texts = {
    question: () => task.question.text,
    review: () => task.summary || t("No summary was given."),
    lapsed: () => lapsedInWords(task),
  };
  const text = texts[needOf(task)]();
  return text && html`<p class="quoted">${text}</p>`;
}

/** The buttons that deal with a need in one click. `onSent(event)` has to take the focus away. */
export function NeedButtons({ task, disabled, onSent, children }) {
  const need = needOf(task);
  const options = need === "question" ? task.question.options : [];
  if (!may("todo:write")) {
    if (options.length) return html`<ul>${options.map((text) => html`<li>${text}</li>`)}</ul>`;
    return children && html`<div class="choices">${children}</div>`;
  }

  function button(label, write, { keys, className = "" } = {}) {
    function send(event) {
      write();
      onSent(event);
    }
    return html`<button class="button ${className}" disabled=${disabled} onClick=${singleClick(send)}>
      ${label}${keys && html`<span class="key-hint" aria-hidden="true"><${Keys} keys=${keys} /></span>`}
    </button>`;
  }

  return html`<div class="choices">
    ${options.map((option) => button(option, () => answer(task, option)))}
    ${need === "review" && button(t("Approve"), () => approve(task), { keys: "Y", className: "primary" })}
    ${need === "lapsed" && button(t("Release"), () => releaseLapsed(task), { keys: "L" })}
    ${children}
  </div>`;
}

/** The box for a typed reply, where the need takes one and the person may give it. */
export const NeedReply = (props) =>
  props.need !== "lapsed" && may("todo:write") && html`<${ReplyBox} ...${props} />`;
