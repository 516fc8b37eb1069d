// Sending a write so that it happens once, however often it has to be sent.
//
// Each write carries a `request_id`. If no reply comes it is sent again, and if there is still none
// the id is kept, so that the same write has it again later, even after a reload. A caller of
// `write` has nothing to do but to give the same arguments for the same input.

import { draftOf, setDraft } from "./drafts.js";
import { randomId } from "./random-id.js";
import { call, UNREACHABLE, upload } from "./server.js";
import { state } from "./state.js";

const RETRY_DELAYS_MS = [200, 800, 2000];
/** After this long, the same words are meant as a new write. */
const UNANSWERED_KEPT_MS = 12 * 60 * 60 * 1000;
const UNANSWERED = "unanswered-requests";
const TAKING_AN_ID = ["add", "add-events"];

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function sendWithRetries(name, args, file) {
  const send = () => (file ? upload(name, args, file) : call(name, args));
  for (const delay of RETRY_DELAYS_MS) {
    try {
      return await send();
    } catch (refusal) {
      if (refusal.code !== UNREACHABLE || state.offline) throw refusal;
    }
    await pause(delay);
  }
  return send();
}

const unanswered = () =>
  (draftOf(UNANSWERED) ?? []).filter(({ at }) => Date.now() - at < UNANSWERED_KEPT_MS);

function forget(content) {
  const others = unanswered().filter((request) => request.content !== content);
  setDraft(UNANSWERED, others.length ? others : null);
}

/** The id that this content was last sent with, if that had no reply. Else a new one. */
function idFor(content) {
  const earlier = unanswered().find((request) => request.content === content);
  if (earlier) return earlier.id;
  const id = randomId();
  setDraft(UNANSWERED, [...unanswered(), { content, id, at: Date.now() }]);
  return id;
}

/** Setting a task's values twice does no harm, and a kept id would swallow a later, real repeat. */
const onlySetsValues = (name, { ops }) =>
  name.startsWith("update") && ops.every(({ op }) => op !== "note");

/** Send a write, and give its result or throw a `Refusal`. A `request_id` in `args` is used as is. */
export async function sendOnce(name, args, file) {
  if (!TAKING_AN_ID.includes(name)) return file ? upload(name, args, file) : call(name, args);
  if (args.request_id || onlySetsValues(name, args)) {
    return sendWithRetries(name, { request_id: randomId(), ...args }, file);
  }
  const content = JSON.stringify([name, args, file?.name, file?.size, file?.lastModified]);
  try {
    const result = await sendWithRetries(name, { ...args, request_id: idFor(content) }, file);
    forget(content);
    // The earlier sending arrived and was undone since, so this one is new.
    return result.undone_by ? sendOnce(name, args, file) : result;
  } catch (refusal) {
    if (refusal.code !== UNREACHABLE) forget(content);
    throw refusal;
  }
}
