// Changes to the book: shown at once, sent in order, and undone in reverse.

import { singleClick } from "./clicks.js";
import { t } from "./language.js";
import { withOptimisticUpdate } from "./queries.js";
import { explain, explainNotice, isUnanswered } from "./refusals.js";
import { sendOnce } from "./requests.js";
import { revisionInWords } from "./revisions.js";
import { Refusal } from "./server.js";
import { state } from "./state.js";
import { hideToast, showRefusal, showToast } from "./toasts.js";

export const BATCH_LIMIT = 200;

/** Each action is `{revisions, words}`. It has its words once it has been undone. */
const undoStack = [];
const redoStack = [];
let queue = Promise.resolve();
let offerToUndoLater = () => {};

/** `listener(later, undoAll)` asks whether to undo the later revisions that are in the way. */
export function onUndoConflict(listener) {
  offerToUndoLater = listener;
}

/** Send calls until one is refused. `action` holds the revisions that they made, if any. */
async function send(calls) {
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
  const changed = revisions.length > 0;
  return { results, refusal, changed, action: changed ? { revisions } : null };
}

/** Until it is answered, a write holds its place, so that Undo does not take the one before. */
function markUnanswered(calls, hasNoReply) {
  const unanswered = JSON.stringify(calls);
  const index = undoStack.findIndex((action) => action.unanswered === unanswered);
  if (index >= 0) undoStack.splice(index, 1);
  if (hasNoReply) undoStack.push({ revisions: [], unanswered });
}

function enqueue(job, optimistic) {
  queue = queue.then(job);
  return withOptimisticUpdate(queue, optimistic);
}

/** A toast's text, followed by what the book adds, such as that it has moved other tasks. */
function withNotices(text, results) {
  const notices = results.flatMap((result) => result.notices ?? []).map(explainNotice);
  return [text, ...new Set(notices)].filter(Boolean).join(" · ");
}

const UNDO = {
  from: undoStack,
  to: redoStack,
  label: () => t("Undo"),
  done: (what) => (what ? t("Undone: {what}", { what }) : t("Undone")),
  nothing: () =>
    state.isInChat
      ? t("Nothing to undo here.")
      : t("Nothing to undo here. Earlier changes are under Agents."),
};

const REDO = {
  from: redoStack,
  to: undoStack,
  label: () => t("Redo"),
  done: (what) => (what ? t("Redone: {what}", { what }) : t("Redone")),
  nothing: () => t("Nothing to redo."),
};

/** A toast's button. It reverses this action, whatever has been done since. */
const reverseButton = (direction, action) => ({
  label: direction.label(),
  run: singleClick(() => reverse(direction, action)),
});

/**
 * Send `[name, args]` calls, or `[name, args, file]`, as one action that one Undo reverses.
 * It gives `{results, refusal, changed, action}`. Each call happens once: see `requests.js`. The options:
 *
 * - `optimistic`: as for `withOptimisticUpdate`.
 * - `confirmation`: the text of a toast, shown if the book changed. The book's notices join it.
 * - `permanent`: the action cannot be undone.
 * - `silentRefusal`: the caller shows a refusal itself.
 */
export async function write(calls, { optimistic, confirmation, permanent, silentRefusal } = {}) {
  const outcome = await enqueue(async () => {
    const wasOffline = state.offline;
    const sent = await send(calls);
    if (sent.changed) redoStack.length = 0;
    if (sent.changed && !permanent) undoStack.push(sent.action);
    if (!(wasOffline && sent.refusal)) markUnanswered(calls, isUnanswered(sent.refusal));
    return sent;
  }, optimistic);
  const { results, refusal, changed } = outcome;
  const action = permanent ? null : reverseButton(UNDO, outcome.action);
  if (changed) hideToast(); // it speaks of an earlier action
  if (refusal && changed) {
    const text = t("Only some were changed. {reason}", { reason: explain(refusal) });
    if (!silentRefusal) showToast(text, { action, isError: true });
  } else if (refusal) {
    if (!silentRefusal) showRefusal(refusal);
  } else if (changed) {
    const text = withNotices(confirmation, results);
    if (text) showToast(text, { action });
  }
  return outcome;
}

/** Send the reversal of an action, and move it to the other stack. */
async function sendReversal({ from, to }, action, later) {
  const with_later = later?.map(({ revision }) => revision);
  const newestFirst = action.revisions.toReversed();
  const calls = newestFirst.map((revision, index) => [
    "undo",
    index === 0 ? { revision, with_later } : { revision },
  ]);
  const outcome = await send(calls);
  action.revisions = newestFirst.slice(outcome.results.length).toReversed();
  // With no reply it stays on its stack, to be tried again.
  if (from.includes(action) && !isUnanswered(outcome.refusal)) from.splice(from.indexOf(action), 1);
  if (outcome.changed) {
    outcome.action.words = action.words ?? revisionInWords(outcome.results.at(-1).undone);
    to.push(outcome.action);
  }
  return outcome;
}

/** Reverse an action, by default the last one, together with the `later` revisions, if given. */
async function reverse(direction, chosen, later) {
  let action = chosen;
  const outcome = await enqueue(() => {
    action ??= direction.from.at(-1);
    return action ? sendReversal(direction, action, later) : {};
  });
  const { results, refusal, changed } = outcome;
  if (refusal?.details.later?.length) {
    const inTheWay = refusal.details.later;
    offerToUndoLater(inTheWay, () => reverse(direction, action, inTheWay));
  } else if (refusal) {
    showRefusal(refusal);
  } else if (changed) {
    const n = later?.length;
    const withLater = n && t("with a later change|with {n} later changes", { n });
    const text = [direction.done(outcome.action.words), withLater].filter(Boolean).join(", ");
    const opposite = direction === UNDO ? REDO : UNDO;
    showToast(withNotices(text, results), { action: reverseButton(opposite, outcome.action) });
  } else if (action?.unanswered) {
    showToast(t("That change had no reply. To undo it, look under Agents."), { isError: true });
  } else if (!action) {
    showToast(direction.nothing());
  }
}

export const undo = () => reverse(UNDO);
export const redo = () => reverse(REDO);

/** Undo the `action` of a write's outcome, whatever has been done since. */
export const undoAction = (action) => reverse(UNDO, action);

/** Undo any revision of the history, as the log gives it. */
export function undoRevision(revision) {
  const isIt = ({ revisions }) => revisions.length === 1 && revisions[0] === revision.revision;
  const undone = redoStack.find(isIt);
  if (undone) return reverse(REDO, undone);
  const action = undoStack.find(isIt) ?? { revisions: [revision.revision] };
  action.words ??= revisionInWords(revision);
  return reverse(UNDO, action);
}
