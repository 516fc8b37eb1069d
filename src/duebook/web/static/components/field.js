// A saved text that is edited in place, with a choice when someone else has changed it too.

import { draftOf, setDraft } from "../core/drafts.js";
import { t } from "../core/language.js";
import { drawn } from "../core/state.js";
import { showRefusal } from "../core/toasts.js";
import { useLayoutEffect } from "../vendor/hooks.js";
import { html } from "./html.js";
import { Problem } from "./problems.js";
import { TextBox } from "./text-box.js";
import { Unsaved } from "./unsaved.js";

/** By name, the draft that is on its way to the book. It is kept until the book answers. */
const beingSaved = new Map();
/** Drafts that were typed since the page was loaded, and will be saved when their box is left. */
const beingTyped = new WeakSet();

/**
 * A field's draft as `{text, bases, refusal}`, or null if it has none or it is being saved.
 * `bases` are the texts that it may replace: the one that the typing began on, and any sent since.
 */
export function unsavedDraft(name) {
  const draft = draftOf(name);
  return draft === beingSaved.get(name) ? null : draft;
}

const boxOf = (name) => document.querySelector(`textarea[data-draft="${name}"]`);

function markRefused(name, { code, details }) {
  setDraft(name, { ...draftOf(name), refusal: { code, details } });
}

/** Save a draft, and give the refusal if there is one. The draft goes only once it is accepted. */
async function saveDraft(name, { text, bases }, save) {
  const sent = { text, bases: [...bases, text] };
  beingSaved.set(name, sent);
  setDraft(name, sent);
  const { refusal } = await save(text);
  if (beingSaved.get(name) !== sent) return null; // a later save has all of this text's changes
  beingSaved.delete(name);
  if (refusal) markRefused(name, refusal);
  else if (draftOf(name) === sent) setDraft(name, null);
  return refusal;
}

/**
 * `name` names its draft. `save(text, was)` gives the outcome of a write with `silentRefusal`.
 * `onEnd` is called when the editing is over. A `required` field does not end while it is empty.
 */
export function Field({ name, value, save, onEnd, ...rest }) {
  const draft = unsavedDraft(name);
  /** What the book has, or is about to have. */
  const latest = () => beingSaved.get(name)?.text ?? value;
  const conflicts = (typed) => typed && ![...typed.bases, typed.text].includes(value);
  const isDifferent = draft && draft.text !== latest();
  // The save arrived, though its reply did not.
  const isSaved = draft && !isDifferent && boxOf(name) !== document.activeElement;
  const dropDraft = () => setDraft(name, beingSaved.get(name) ?? null);
  useLayoutEffect(() => {
    if (isSaved) dropDraft();
  }, [isSaved]);

  function discard() {
    dropDraft();
    onEnd?.();
  }

  const revert = () => (unsavedDraft(name) ? discard() : onEnd?.());

  async function submit(typed) {
    const wasInBox = boxOf(name) === document.activeElement;
    const was = latest();
    const saving = saveDraft(name, typed, (text) => save(text, was));
    onEnd?.();
    const leftFor = document.activeElement;
    const refusal = await saving;
    if (!refusal) return;
    await drawn();
    if (!boxOf(name)) showRefusal(refusal);
    else if (wasInBox && document.activeElement === leftFor) boxOf(name).focus();
  }

  function finish() {
    const typed = unsavedDraft(name);
    if (!typed) onEnd?.();
    else if (typed.text === latest()) discard();
    else if (rest.required && !typed.text.trim()) markRefused(name, { code: "TEXT_EMPTY" });
    else if (!conflicts(typed)) submit(typed);
  }

  function onBlur({ target, relatedTarget }) {
    // Neither switching to another window nor going to the field's own buttons ends the editing.
    if (document.hasFocus() && !target.closest(".field").contains(relatedTarget)) finish();
  }

  function onInput({ target }) {
    const typed = { text: target.value, bases: draftOf(name)?.bases ?? [value] };
    beingTyped.add(typed);
    setDraft(name, typed);
  }

  const isLeftUnsaved = isDifferent && !beingTyped.has(draft);
  const mark = {
    isUnsaved: isLeftUnsaved || (isDifferent && rest.multiline),
    discard: isLeftUnsaved ? discard : null,
  };
  return html`<div class="field">
    <${TextBox} value=${draft?.text ?? latest()} onInput=${onInput} onEnter=${finish} onBlur=${onBlur}
      onEscape=${rest.multiline ? undefined : revert}
      data-draft=${name} ...${rest} />
    ${
      conflicts(draft)
        ? html`<${Conflict} theirs=${value} onUseTheirs=${discard}
            onKeepMine=${() => submit({ text: draft.text, bases: [value] })} />`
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
