// The history's revisions, in words.

import { shortened, t } from "./language.js";

const actionNames = () => ({
  added: t("added"),
  archived: t("archived"),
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
  imported: t("imported"),
  merged: t("merged"),
  moved: t("moved"),
  regrouped: t("moved to keep its step together"),
  released: t("released"),
  removed: t("removed"),
  renamed: t("renamed"),
  reopened: t("reopened"),
  restored: t("restored"),
  reverted: t("reverted"),
  started: t("started"),
});

export function actionName({ kind, action, old }) {
  if (kind === "note" && !old) return t("added a note");
  return actionNames()[action] ?? action;
}

/** Changes to a checklist itself are left out, since those to its items are listed. */
export const listableChanges = ({ changes }) =>
  changes.filter((change) => change.kind !== "checklist");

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
