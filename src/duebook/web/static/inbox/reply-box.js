// The box in which a person types an answer, or the reason for a rejection.

import { Keys } from "../components/basics.js";
import { unsentEntries, useComposer } from "../components/composer.js";
import { html } from "../components/html.js";
import { TextBox } from "../components/text-box.js";
import { Unsaved } from "../components/unsaved.js";
import { singleClick } from "../core/clicks.js";
import { draftOf, setDraft } from "../core/drafts.js";
import { t } from "../core/language.js";
import { update } from "../tasks/actions.js";
import { answer, asRead, reject, versionOf } from "../tasks/verdicts.js";
import { useRef } from "../vendor/hooks.js";

const REPLIES = {
  question: {
    prefix: "answer",
    write: answer,
    label: () => t("Your answer"),
    button: () => t("Answer"),
  },
  review: {
    prefix: "reason",
    write: reject,
    label: () => t("What has to change"),
    button: () => t("Reject"),
  },
};

const draftName = (task, need) => `${REPLIES[need].prefix}.${task.id}`;

/** Whether something was typed for this need that the book is not known to have. */
export function hasUnsentReply(task, need) {
  if (!(need in REPLIES)) return false;
  const name = draftName(task, need);
  return draftOf(name) !== null || unsentEntries(name).length > 0;
}

/** What a draft replies to: what was shown when it was begun, until the book says that has changed. */
function repliesTo(draft, task) {
  return draft?.was && draft.refusal?.code !== "CONFLICT" ? draft.was : asRead(task);
}

/** The way on for a text whose question or submission has gone. */
async function addAsNote(task, name) {
  const draft = draftOf(name);
  const ops = [{ op: "note", text: draft.text }];
  const { refusal } = await update([task], ops, { confirmation: t("Note added") });
  if (!refusal && draftOf(name) === draft) setDraft(name, null);
}

/** With `isOver`, the task has this need no more. `onSent(event)` has to take the focus away. */
export function ReplyBox({ task, need, isOver, onSent }) {
  const { write, label, button } = REPLIES[need];
  const name = draftName(task, need);
  const form = useRef(null);
  const was = repliesTo(draftOf(name), task);
  const send = (entry) =>
    write(task, entry.text, { was: entry.was, requestId: entry.id, silentRefusal: true });
  const { draft, box, failures } = useComposer(name, send, { was });
  const textarea = () => form.current?.querySelector("textarea");
  const hasChanged = draft && !isOver && versionOf(task, was) !== versionOf(task);

  function onInput(event) {
    box.onInput(event);
    if (draftOf(name)) setDraft(name, { ...draftOf(name), was });
  }

  function submit(event) {
    if (!draftOf(name)?.text.trim()) return textarea().focus();
    box.onEnter();
    if (!(isOver || hasChanged)) onSent(event);
  }

  const discard = () => setDraft(name, null);
  const sendButton = html`<button key="send" class="button" disabled=${isOver} onClick=${singleClick(submit)}>
    ${button()}
  </button>`;
  const noteButton = html`<button key="note" class="button" onClick=${singleClick(() => addAsNote(task, name))}>
    ${t("As a note")}
  </button>`;
  const isClosed = isOver && !draft && document.activeElement !== textarea();
  return html`<div class="reply" ref=${form}>
      <div class="line-box">
        <${TextBox} ...${box} label=${label()} placeholder=${label()} enterkeyhint="send"
          disabled=${isClosed} onInput=${onInput} onEnter=${submit}
          onEscape=${() => form.current.closest("[tabindex]").focus()} />
        <${Unsaved} draft=${{ isUnsaved: draft !== null, discard: isOver && discard }} />
        <${Keys} keys="A" />
      </div>
      ${draft && isOver ? noteButton : sendButton}
    </div>
    ${hasChanged && html`<p class="box-problem" role="alert">${t("This changed while you were typing. Read it again.")}</p>`}
    ${failures}`;
}
