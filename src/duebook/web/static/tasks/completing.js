// Ticking tasks off, and unticking them.

import { shortened, t } from "../core/language.js";
import { update } from "./actions.js";
import { withFields } from "./optimistic.js";
import { loaded } from "./selection.js";
import { asRead, submissionsAsRead } from "./verdicts.js";

/** Ticking a task that is in review approves it, unless it has been handed in anew meanwhile. */
export function complete(tasks) {
  const done = !loaded(tasks).every((task) => task.done);
  // Only the book can tell what state a reopened task is in.
  const optimistic = withFields(tasks, { done, state: done ? "done" : null });
  const send = (op, confirmation, was) =>
    update(tasks, [op], { optimistic, confirmation, was, linger: true });
  const [first] = tasks;
  const n = tasks.length;
  if (n === 1 && first.state === "review") {
    const words = t("Approved: {text}", { text: shortened(first.text) });
    return send({ op: "approve", was: asRead(first) }, words);
  }
  const words = done
    ? t("Task completed|{n} tasks completed", { n })
    : t("Task reopened|{n} tasks reopened", { n });
  return send({ op: "complete", done }, words, submissionsAsRead(tasks));
}
