// A box whose text is sent and then cleared for the next, as for new tasks and notes.

import { draftOf, setDraft } from "../core/drafts.js";
import { t } from "../core/language.js";
import { randomId } from "../core/random-id.js";
import { isUnanswered } from "../core/refusals.js";
import { drawn, state } from "../core/state.js";
import { showRefusal } from "../core/toasts.js";
import { html } from "./html.js";
import { Problem } from "./problems.js";
import { Unsaved } from "./unsaved.js";

/** The ids of the entries that this page is sending. */
const beingSent = new Set();
let sending = Promise.resolve();

/** What has left the box and is not known to be in the book. */
const outboxName = (name) => `${name}.outbox`;
const outboxOf = (name) => draftOf(outboxName(name)) ?? [];

/** The entries that were refused, had no reply, or were on their way when the page closed. */
export const unsentEntries = (name) => outboxOf(name).filter(({ id }) => !beingSent.has(id));

/** Put `replacement` in the outbox in place of the entry with this id. With none, remove it. */
function replaceEntry(name, id, replacement) {
  const others = outboxOf(name).filter((entry) => entry.id !== id);
  const entries = replacement ? [...others, replacement] : others;
  setDraft(outboxName(name), entries.length ? entries : null);
}

async function keepRefused(name, entry, refusal) {
  const mayBeSaved = isUnanswered(refusal);
  // The book would repeat its refusal for the same id.
  const id = mayBeSaved ? entry.id : randomId();
  const kept = { ...entry, id, refusal: { code: refusal.code, details: refusal.details } };
  // In the box, the next words could join one that is saved already, and file it twice.
  const returnsToBox = !draftOf(name) && (!mayBeSaved || state.offline);
  replaceEntry(name, entry.id, returnsToBox ? null : kept);
  if (returnsToBox) setDraft(name, kept);
  await drawn();
  if (!document.querySelector(`[data-draft="${name}"]`)) showRefusal(refusal);
}

/** Entries are sent one at a time, in the order that they were typed. */
function sendEntry(name, entry, send) {
  if (beingSent.has(entry.id)) return;
  beingSent.add(entry.id);
  replaceEntry(name, entry.id, entry);
  sending = sending.then(async () => {
    const { refusal } = await send(entry).catch((error) => ({ refusal: error }));
    beingSent.delete(entry.id);
    if (refusal) await keepRefused(name, entry, refusal);
    else replaceEntry(name, entry.id, null);
  });
}

function Unsent({ name, entry, send }) {
  const discard = () => replaceEntry(name, entry.id, null);
  function edit() {
    setDraft(name, entry);
    discard();
    document.querySelector(`[data-draft="${name}"]`).focus();
  }
  return html`<div class="unsent">
    <p class="text">${entry.text}</p>
    <${Problem} refusal=${entry.refusal} />
    <${Unsaved} draft=${{ isUnsaved: true, discard }} />
    ${!draftOf(name) && html`<button class="link" onClick=${edit}>${t("Edit the text")}</button>`}
    <button class="link" onClick=${() => sendEntry(name, entry, send)}>${t("Send again")}</button>
  </div>`;
}

/**
 * Give `{draft, box, mark, failures}`: the draft or null, the props of its `TextBox`, its "Unsaved"
 * mark, and what goes below the box.
 *
 * `send(entry)` gives the outcome of a write with `silentRefusal`. The entry has the `text`, an `id`
 * to use as the `request_id`, and the `context` that the box had when it was sent.
 */
export function useComposer(name, send, context = {}) {
  const draft = draftOf(name);

  function onInput({ target: { value } }) {
    // Other words are another request.
    setDraft(name, value ? { ...draftOf(name), text: value, id: null, refusal: null } : null);
  }

  function onEnter() {
    const typed = draftOf(name);
    if (!typed?.text.trim()) return;
    sendEntry(name, { ...typed, ...context, id: typed.id ?? randomId(), refusal: null }, send);
    setDraft(name, null);
  }

  const unsent = (entry) =>
    html`<${Unsent} key=${entry.id} name=${name} entry=${entry} send=${send} />`;
  return {
    draft,
    box: { value: draft?.text ?? "", onInput, onEnter, "data-draft": name },
    mark: html`<${Unsaved} draft=${{ isUnsaved: draft !== null }} />`,
    failures: html`<div class="failures">
      <${Problem} refusal=${draft?.refusal} />${unsentEntries(name).map(unsent)}
    </div>`,
  };
}
