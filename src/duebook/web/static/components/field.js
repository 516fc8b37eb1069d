// A saved text that is edited in place, with a choice when someone else has changed it too.

import { draftOf, setDraft } from "../core/drafts.js";
import { t } from "../core/language.js";
import { drawn } from "../core/state.js";
import { showRefusal } from "../core/toasts.js";
import { useLayoutEffect } from "../vendor/hooks.js";
import { html } from "./html.js";
import { Problem, TextBox } from "./text-box.js";
import { Unsaved } from "./unsaved.js";

/** Drafts that are on their way to the book. They are out of sight, but kept until it answers. */
const beingSaved = new WeakSet();
/** Drafts that were typed since the page was loaded, and will be saved when their box is left. */
const beingTyped = new WeakSet();

/** A field's draft as `{text, was, refusal}`, or null. `was` is the text that the typing began on. */
export function unsavedDraft(name) {
  const draft = draftOf(name);
  return beingSaved.has(draft) ? null : draft;
}

const boxOf = (name) => document.querySelector(`textarea[data-draft="${name}"]`);

/** Keep a draft that was refused. If more was typed meanwhile, that is kept in its place. */
function keepRefused(name, sent, { code, details }) {
  const latest = draftOf(name);
  if (!latest || (latest !== sent && beingSaved.has(latest))) return;
  setDraft(name, { text: latest.text, was: sent.was, refusal: { code, details } });
}

/**
 * `name` names its draft. `save(text, was)` gives the outcome of a write with `silentRefusal`.
 * `onEnd` is called when the editing is over. A `required` field does not end while it is empty.
 */
export function Field({ name, value, save, onEnd, ...rest }) {
  const draft = unsavedDraft(name);
  const conflicts = (typed) => typed && typed.was !== value && typed.text !== value;
  const hasFocus = draft && boxOf(name) === document.activeElement;
  // The save arrived, though its reply did not.
  const isSaved = draft?.text === value && !hasFocus;
  useLayoutEffect(() => {
    if (isSaved) setDraft(name, null);
  }, [isSaved]);

  function discard() {
    setDraft(name, null);
    onEnd?.();
  }

  const revert = () => (unsavedDraft(name) ? discard() : onEnd?.());

  async function submit({ text, was }) {
    const sent = { text, was };
    const wasInBox = boxOf(name) === document.activeElement;
    beingSaved.add(sent);
    setDraft(name, sent);
    onEnd?.();
    const leftFor = document.activeElement;
    const { refusal } = await save(text, was);
    if (!refusal) {
      if (draftOf(name) === sent) setDraft(name, null);
      return;
    }
    keepRefused(name, sent, refusal);
    await drawn();
    if (!boxOf(name)) showRefusal(refusal);
    else if (wasInBox && document.activeElement === leftFor) boxOf(name).focus();
  }

  function finish() {
    const typed = unsavedDraft(name);
    if (!typed) onEnd?.();
    else if (typed.text === value) discard();
    else if (rest.required && !typed.text.trim()) keepRefused(name, typed, { code: "TEXT_EMPTY" });
    else if (!conflicts(typed)) submit(typed);
  }

  function onBlur({ target, relatedTarget }) {
    // Neither switching to another window nor going to the field's own buttons ends the editing.
    if (document.hasFocus() && !target.closest(".field").contains(relatedTarget)) finish();
  }

  function onInput({ target }) {
    const typed = { text: target.value, was: unsavedDraft(name)?.was ?? value };
    beingTyped.add(typed);
    setDraft(name, typed);
  }

  const isDifferent = draft && draft.text !== value;
  const isLeftUnsaved = isDifferent && !beingTyped.has(draft);
  const mark = {
    isUnsaved: isLeftUnsaved || (isDifferent && rest.multiline),
    discard: isLeftUnsaved ? discard : null,
  };
  return html`<div class="field">
    <${TextBox} value=${draft?.text ?? value} onInput=${onInput} onEnter=${finish} onBlur=${onBlur}
      onEscape=${rest.multiline ? undefined : revert}
      data-draft=${name} ...${rest} />
    ${
      conflicts(draft)
        ? html`<${Conflict} theirs=${value} onUseTheirs=${discard}
            onKeepMine=${() => submit({ text: draft.text, was: value })} />`
        : html`${isDifferent && html`<${Problem} refusal=${draft.refusal} />`}
            <${Unsaved} draft=${mark} />`
    }
  </div>`;
}

const Conflict = ({ theirs, onKeepMine, onUseTheirs }) =>
  html`<div class="conflict" role="alert">
    <p>${t("Someone else has changed this to:")}</p>
    <blockquote>${theirs}</blockquote>
    <button class="button" onClick=${onKeepMine}>${t("Keep mine")}</button>
    <button class="button" onClick=${onUseTheirs}>${t("Use theirs")}</button>
  </div>`;
