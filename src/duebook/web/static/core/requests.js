// Sending a write so that it happens once, however often it has to be sent.
//
// Each write carries a `request_id`. If no reply comes it is sent again, and if there is still none
// the id is kept, so that the same write has it again later, even after a reload. A caller of
// `write` has nothing to do but to give the same arguments for the same input.

import { draftOf, setDraft } from "./drafts.js";
import { randomId } from "./random-id.js";
import { isUnanswered } from "./refusals.js";
import { call, upload } from "./server.js";
import { state } from "./state.js";

const RETRY_DELAYS_MS = [200, 800, 2000];
/** After this long, the same words are meant as a new write. */
const UNANSWERED_KEPT_MS = 12 * 60 * 60 * 1000;
const UNANSWERED = "unanswered-requests";

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** Call `send()`, and again while it has no reply, unless the server is known to be away. */
export async function withRetries(send) {
  for (const delay of RETRY_DELAYS_MS) {
    try {
      return await send();
    } catch (refusal) {
      if (!isUnanswered(refusal) || state.offline) throw refusal;
    }
    await pause(delay);
  }
  return send();
}

async function sendWithId(name, args, file, request_id) {
  const all = { ...args, request_id };
  const result = await withRetries(() => (file ? upload(name, all, file) : call(name, all)));
  // An earlier sending arrived and has been undone since, so this one is a new write.
  return result.undone_by ? sendWithId(name, args, file, randomId()) : result;
}

const unanswered = () =>
  (draftOf(UNANSWERED) ?? []).filter(({ at }) => Date.now() - at < UNANSWERED_KEPT_MS);

/** Once a change to an event is answered, repeating an earlier one is meant as a new write. */
function forget(content, event) {
  const others = unanswered().filter(
    (request) => request.content !== content && !(event && request.event === event),
  );
  setDraft(UNANSWERED, others.length ? others : null);
}

/** The id that this content was last sent with, if that had no reply. Else a new one. */
function idFor(content, event) {
  const earlier = unanswered().find((request) => request.content === content);
  if (earlier) return earlier.id;
  const id = randomId();
  setDraft(UNANSWERED, [...unanswered(), { content, event, id, at: Date.now() }]);
  return id;
}

/** Setting values twice does no harm, and a kept id would swallow a later, real repeat. */
const onlySetsValues = (name, { ops }) =>
  ops?.every(({ op }) => op === "list.edit" || (name.startsWith("update") && op !== "note"));

/** Send a write, and give its result or throw a `Refusal`. A `request_id` in `args` is used as is. */
export async function sendOnce(name, args, file) {
  if (args.request_id || onlySetsValues(name, args)) {
    return sendWithId(name, args, file, args.request_id ?? randomId());
  }
  const content = JSON.stringify([name, args, file?.name, file?.size, file?.lastModified]);
  const event = args.ops?.[0]?.event_id;
  try {
    const result = await sendWithId(name, args, file, idFor(content, event));
    forget(content, event);
    return result;
  } catch (refusal) {
    if (!isUnanswered(refusal)) forget(content);
    throw refusal;
  }
}
