// A saved text that is edited in place, with a choice when someone else has changed it too.

import { draftOf, setDraft } from "../core/drafts.js";
import { t } from "../core/language.js";
import { showRefusal } from "../core/toasts.js";
import { html } from "./html.js";
import { TextBox } from "./text-box.js";

/**
 * `name` names its draft. `save(text, was)` gives the outcome of a write with `silentRefusal`.
 * `onEnd` is called when the editing is over.
 */
export function Field({ name, value, save, onEnd, ...rest }) {
  const draft = draftOf(name);
  const conflicts = (typed) => typed && typed.was !== value && typed.text !== value;

  function discard() {
    setDraft(name, null);
    onEnd?.();
  }

  async function submit(typed) {
    discard();
    if (!typed || typed.text === value) return;
    const { refusal } = await save(typed.text, typed.was);
    if (!refusal) return;
    setDraft(name, draftOf(name) ?? typed);
    if (refusal.code !== "CONFLICT") showRefusal(refusal);
  }

  function finish() {
    const typed = draftOf(name);
    if (!conflicts(typed)) submit(typed);
  }

  function onBlur() {
    // Switching to another window does not end the editing.
    if (document.hasFocus()) finish();
  }

  const onInput = ({ target }) => setDraft(name, { text: target.value, was: draft?.was ?? value });
  return html`<div class="field">
    <${TextBox} value=${draft?.text ?? value} onInput=${onInput} onEnter=${finish} onBlur=${onBlur}
      onEscape=${rest.multiline ? undefined : discard} ...${rest} />
    ${
      conflicts(draft) &&
      html`<div class="conflict" role="alert">
        <p>${t("Someone else has changed this to:")}</p>
        <blockquote>${value}</blockquote>
        <button class="button" onClick=${() => submit({ ...draft, was: value })}>
          ${t("Keep mine")}
        </button>
        <button class="button" onClick=${discard}>${t("Use theirs")}</button>
      </div>`
    }
  </div>`;
}
