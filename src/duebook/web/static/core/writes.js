// Changes to the book: shown at once, sent in order, and undone in reverse.

import { t } from "./language.js";
import { withOptimisticUpdate } from "./queries.js";
import { sendOnce } from "./requests.js";
import { Refusal, UNREACHABLE } from "./server.js";
import { hideToast, showRefusal, showToast } from "./toasts.js";

export const BATCH_LIMIT = 200;

/** Each entry of a stack holds the revisions of one action. */
const undoStack = [];
const redoStack = [];
let queue = Promise.resolve();

/** Split any number of operations into calls that each fit the batch limit. */
export function inBatches(name, ops) {
  const calls = [];
  for (let start = 0; start < ops.length; start += BATCH_LIMIT) {
    calls.push([name, { ops: ops.slice(start, start + BATCH_LIMIT) }]);
  }
  return calls;
}

/** Send calls until one is refused, and push the revisions that they made on `stack`, if given. */
async function send(calls, stack) {
  const results = [];
  let refusal;
  try {
    for (const [name, args, file] of calls) {
      const result = await sendOnce(name, args, file);
      results.push(result);
      const refused = result.outcomes?.find(({ ok, code }) => !ok && code !== "NO_CHANGE");
      if (refused) throw new Refusal(refused.code, refused.message, refused.details);
    }
  } catch (error) {
    refusal = error;
  }
  const revisions = results.map((result) => result.revision).filter(Boolean);
  if (revisions.length) stack?.push(revisions);
  return { results, refusal, changed: revisions.length > 0 };
}

function enqueue(job, optimistic) {
  queue = queue.then(job);
  return withOptimisticUpdate(queue, optimistic);
}

/** A toast's text, followed by what the book adds, such as that it has moved other tasks. */
const withNotices = (text, results) =>
  [text, ...results.map((result) => result.notice)].filter(Boolean).join(" · ");

const undoButton = () => ({ label: t("Undo"), run: undo });
const redoButton = () => ({ label: t("Redo"), run: redo });

/**
 * Send `[name, args]` calls, or `[name, args, file]`, as one action that one Undo reverses.
 * It gives `{results, refusal, changed}`. The options are:
 *
 * - `optimistic`: as for `withOptimisticUpdate`.
 * - `confirmation`: the text of a toast, shown if the book changed. The book's notices join it.
 * - `permanent`: the action cannot be undone.
 * - `silentRefusal`: the caller shows a refusal itself.
 */
export async function write(calls, { optimistic, confirmation, permanent, silentRefusal } = {}) {
  const outcome = await enqueue(() => send(calls, permanent ? null : undoStack), optimistic);
  if (outcome.changed) {
    redoStack.length = 0;
    hideToast(); // its Undo would reverse this action, not the one that it names
  }
  if (outcome.refusal) {
    if (!silentRefusal) showRefusal(outcome.refusal);
  } else if (outcome.changed) {
    const text = withNotices(confirmation, outcome.results);
    if (text) showToast(text, { action: permanent ? null : undoButton() });
  }
  return outcome;
}

/** Reverse the action on top of one stack, and push the reversal on the other. */
function reverseLast(from, to) {
  return enqueue(async () => {
    const revisions = from.pop() ?? [];
    const calls = revisions.toReversed().map((revision) => ["undo", { revision }]);
    const outcome = await send(calls, to);
    if (outcome.refusal?.code === UNREACHABLE) from.push(revisions);
    return outcome;
  });
}

export async function undo() {
  const { refusal, changed, results } = await reverseLast(undoStack, redoStack);
  if (refusal) showRefusal(refusal);
  else if (changed) showToast(withNotices(t("Undone"), results), { action: redoButton() });
  else showToast(t("Nothing to undo here. Earlier changes are under Agents."));
}

export async function redo() {
  const { refusal, changed, results } = await reverseLast(redoStack, undoStack);
  if (refusal) showRefusal(refusal);
  else if (changed) showToast(withNotices(t("Redone"), results), { action: undoButton() });
  else showToast(t("Nothing to redo."));
}
