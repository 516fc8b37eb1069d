// What a task needs from a person, and the writes that give it: answer, approve, reject, release.

import { shortened, t } from "../core/language.js";
import { update } from "./actions.js";
import { withFields } from "./optimistic.js";

/** For each need, the fields that the person reads before acting. */
const FIELDS_READ = {
  question: ["question"],
  review: ["summary", "done_at", "done_by"],
  lapsed: ["claim_session", "claim_lapsed"],
};

/** "question", "review", "lapsed" for a claim that has lapsed, or null. */
export function needOf(task) {
  if (task.state === "question" || task.state === "review") return task.state;
  return task.claim_lapsed ? "lapsed" : null;
}

/** The `was` of an operation: the book refuses it if these fields have changed since. */
export const asRead = (task) =>
  Object.fromEntries((FIELDS_READ[needOf(task)] ?? []).map((name) => [name, task[name]]));

/** The `was` of an update of several tasks: the work in review among them, as it is shown. */
export function submissionsAsRead(tasks) {
  const inReview = tasks.filter((task) => task.state === "review");
  return Object.fromEntries(inReview.map((task) => [task.id, asRead(task)]));
}

/** What tells one question or submission from the next on the same task. */
export const versionOf = (task, was = asRead(task)) => JSON.stringify([task.id, was]);

/** By version, what this page did about it, as `{words, action}`. `action` comes with the reply. */
export const verdicts = new Map();

async function decide(task, op, words, options) {
  const version = versionOf(task, op.was);
  const isMeant = (shown) => versionOf(shown) === version;
  // Only the book can tell what state the task is in afterwards.
  const inPanel = withFields([task], { state: null, claim_lapsed: false });
  function optimistic(data) {
    if (data.needing) return { ...data, needing: data.needing.filter((each) => !isMeant(each)) };
    return data.task && isMeant(data.task) ? inPanel(data) : data;
  }
  verdicts.set(version, { words });
  const outcome = await update([task], [op], { optimistic, confirmation: words, ...options });
  if (outcome.refusal) verdicts.delete(version);
  else verdicts.set(version, { words, action: outcome.action });
  return outcome;
}

export function answer(task, text, { was = asRead(task), ...options } = {}) {
  const words = t("Answered: {text}", { text: shortened(text) });
  return decide(task, { op: "answer", text, was }, words, options);
}

export function reject(task, text, { was = asRead(task), ...options } = {}) {
  const words = t("Rejected: {text}", { text: shortened(text) });
  return decide(task, { op: "reject", text, was }, words, options);
}

export function approve(task) {
  const words = t("Approved: {text}", { text: shortened(task.text) });
  return decide(task, { op: "approve", was: asRead(task) }, words);
}

export function releaseLapsed(task) {
  const words = t("Released: {text}", { text: shortened(task.text) });
  return decide(task, { op: "release", was: asRead(task) }, words);
}
