// Changes to the book: shown at once, sent in order, and undone in reverse.

import { t } from "./language.js";
import { whileWriting } from "./queries.js";
import { AWAY, call, Refusal, UNREADABLE, upload } from "./server.js";
import { set } from "./state.js";

export const BATCH_LIMIT = 200;

/** Each entry is the revisions of one action. */
const done = [];
const undone = [];
let queue = Promise.resolve();

export function toast(text, options = {}) {
  set({ toast: { text, ...options } });
}

export const explain = (refusal) =>
  ({
    [AWAY]: t("Not saved: the server is away."),
    [UNREADABLE]: t(
      "The file cannot be read. It may be a folder, or have changed since you chose it.",
    ),
  })[refusal.code] ?? refusal.message;

export const complain = (refusal) => toast(explain(refusal), { problem: true });

/** The calls that it takes to send any number of operations. */
export function inBatches(name, ops) {
  const calls = [];
  for (let start = 0; start < ops.length; start += BATCH_LIMIT) {
    calls.push([name, { ops: ops.slice(start, start + BATCH_LIMIT) }]);
  }
  return calls;
}

async function send(calls, history) {
  const results = [];
  let refusal;
  try {
    for (const [name, args, file] of calls) {
      results.push(await (file ? upload(name, args, file) : call(name, args)));
      const refused = results.at(-1).outcomes?.find((it) => !it.ok && it.code !== "NO_CHANGE");
      if (refused) throw new Refusal(refused.code, refused.message);
    }
  } catch (error) {
    refusal = error;
  }
  const revisions = results.map((result) => result.revision).filter(Boolean);
  if (revisions.length) history?.push(revisions);
  return { results, refusal, changed: revisions.length > 0 };
}

function enqueue(job, guess) {
  queue = queue.then(job);
  return whileWriting(queue, guess);
}

/**
 * Send `[name, args]` calls, or `[name, args, file]`, as one action, and give `{results, refusal}`.
 *
 * `guess` is as for `whileWriting`. `said` is the toast that offers Undo. A `final` action cannot
 * be undone, and a `quiet` one leaves its refusal to the caller.
 */
export async function write(calls, { guess, said, final, quiet } = {}) {
  const outcome = await enqueue(() => send(calls, final ? null : done), guess);
  if (outcome.changed) {
    undone.length = 0;
    set({ toast: null }); // its Undo would now take back something else
  }
  if (outcome.refusal && !quiet) complain(outcome.refusal);
  else if (!outcome.refusal && outcome.changed && said) {
    toast(said, { action: final ? null : { label: t("Undo"), run: undo } });
  }
  return outcome;
}

async function reverse(from, to, said, action) {
  const { refusal, changed } = await enqueue(async () => {
    const revisions = from.pop() ?? [];
    const calls = revisions.toReversed().map((revision) => ["undo", { revision }]);
    const outcome = await send(calls, to);
    if (outcome.refusal?.code === AWAY) from.push(revisions);
    return outcome;
  });
  if (refusal) complain(refusal);
  else if (changed) toast(said, { action });
  else toast(t("Nothing to take back here. Earlier changes are under Agents."));
}

export const undo = () => reverse(done, undone, t("Undone"), { label: t("Redo"), run: redo });
export const redo = () => reverse(undone, done, t("Redone"), { label: t("Undo"), run: undo });
