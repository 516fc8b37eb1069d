// Text that is edited in place. What was typed stays in a draft until the book has it, so it
// outlives a live update, a change of view, a refusal and a reload.

import { isComposing } from "../core/commands.js";
import { t } from "../core/language.js";
import { set } from "../core/state.js";
import { complain } from "../core/writes.js";
import { useLayoutEffect, useRef } from "../vendor/hooks.js";
import { html } from "./basics.js";

/** `{text, was}` or null. `was` is what the book held when the typing began. */
export const draftOf = (name) => JSON.parse(sessionStorage.getItem(`duebook.draft.${name}`));

export function setDraft(name, draft) {
  if (draft) sessionStorage.setItem(`duebook.draft.${name}`, JSON.stringify(draft));
  else sessionStorage.removeItem(`duebook.draft.${name}`);
  set();
}

/** A text area as tall as its text. Enter calls `onEnter`; in `prose` that takes Ctrl+Enter. */
export function TextBox({ label, prose, focused, onEnter, onEscape, ...rest }) {
  const box = useRef(null);
  useLayoutEffect(() => {
    if (!focused) return;
    box.current.focus();
    box.current.setSelectionRange(rest.value.length, rest.value.length);
  }, [focused]);

  function onKeyDown(event) {
    const sends = prose ? event.ctrlKey || event.metaKey : !event.shiftKey;
    if (isComposing(event)) return;
    if (event.key === "Enter" && sends) onEnter();
    else if (event.key === "Escape") (onEscape ?? (() => box.current.blur()))();
    else return;
    event.preventDefault();
  }

  return html`<div class="text-box" data-text=${rest.value}>
    <textarea ref=${box} rows="1" aria-label=${label} onKeyDown=${onKeyDown} ...${rest} />
  </div>`;
}

/** `save(text, was)` is a quiet write. `onEnd` is called when the person leaves the field. */
export function Field({ name, value, save, onEnd, ...rest }) {
  const draft = draftOf(name);
  const conflicts = (it) => it && it.was !== value && it.text !== value;

  async function send(sent) {
    setDraft(name, null);
    onEnd?.();
    if (!sent || sent.text === value) return;
    const { refusal } = await save(sent.text, sent.was);
    if (!refusal) return;
    setDraft(name, draftOf(name) ?? sent);
    if (refusal.code !== "CONFLICT") complain(refusal);
  }

  const finish = () => conflicts(draftOf(name)) || send(draftOf(name));
  const onInput = ({ target }) => setDraft(name, { text: target.value, was: draft?.was ?? value });
  return html`<div class="field">
    <${TextBox} value=${draft?.text ?? value} onInput=${onInput} onEnter=${finish}
      onBlur=${() => document.hasFocus() && finish()}
      onEscape=${rest.prose ? undefined : () => send(null)} ...${rest} />
    ${
      conflicts(draft) &&
      html`<div class="conflict" role="alert">
        <p>${t("Someone else changed this meanwhile, to:")}</p>
        <blockquote>${value}</blockquote>
        <button class="button" onClick=${() => send({ ...draft, was: value })}>
          ${t("Keep mine")}
        </button>
        <button class="button" onClick=${() => send(null)}>${t("Use theirs")}</button>
      </div>`
    }
  </div>`;
}
