// The history's revisions, in words.

import { shortened, t } from "./language.js";

const actionNames = () => ({
  added: t("added"),
  answered: t("answered"),
  approved: t("approved"),
  archived: t("archived"),
  asked: t("asked about"),
  "brought back": t("brought back"),
  claimed: t("claimed"),
  cleared: t("cleared"),
  completed: t("completed"),
  copied: t("copied"),
  created: t("created"),
  dropped: t("dropped"),
  edited: t("edited"),
  erased: t("erased"),
  filed: t("filed"),
  forgot: t("removed the decision"),
  imported: t("imported"),
  kept: t("kept"),
  merged: t("merged"),
  moved: t("moved"),
  regrouped: t("moved to keep its step together"),
  rejected: t("rejected"),
  released: t("released"),
  remembered: t("decided"),
  removed: t("removed"),
  renamed: t("renamed"),
  reopened: t("reopened"),
  repeated: t("filed the next turn of"),
  restored: t("restored"),
  reverted: t("reverted"),
  started: t("started"),
  submitted: t("sent to review"),
  synced: t("synced"),
  updated: t("updated"),
});

export function actionName({ kind, action, old }) {
  if (kind === "note" && !old) return t("added a note");
  if (kind === "decision" && action === "edited") return t("changed the decision");
  return actionNames()[action] ?? action;
}

const noteKind = (change) => change.kind === "note" && (change.new ?? change.old)?.kind;

/**
 * Changes to a checklist itself are left out, since those to its items are listed. The notes that
 * an answer or a rejection files are told in the line of their task.
 */
export function listableChanges({ changes }) {
  const hasLine = (id) => changes.some((other) => other.kind === "task" && other.id === id);
  const isToldElsewhere = (change) => noteKind(change) && hasLine(change.id);
  return changes.filter((change) => change.kind !== "checklist" && !isToldElsewhere(change));
}

/** The words that came with a change to a task: a question, an answer, a summary or a reason. */
export function wordsOf(change, { changes }) {
  const note = (kind) =>
    changes.find((other) => other.id === change.id && noteKind(other) === kind)?.title;
  const byAction = {
    answered: note("answer"),
    archived: change.new?.archive_reason,
    asked: change.new?.question?.text,
    completed: change.new?.summary,
    rejected: note("rejection"),
    submitted: change.new?.summary,
  };
  return byAction[change.action];
}

/** How many changes a revision has beyond the first `shown`. */
export const unlistedCount = (revision, shown) =>
  revision.size - shown - (revision.changes.length - listableChanges(revision).length);

/** As in "completed “Write the docs” and 2 more", or "" if its changes are not known. */
export function revisionInWords(revision) {
  const [first] = listableChanges(revision);
  if (!first) return "";
  const what = `${actionName(first)} ${t("“{text}”", { text: shortened(first.title) })}`;
  const n = unlistedCount(revision, 1);
  return n > 0 ? `${what} ${t("and {n} more", { n })}` : what;
}
