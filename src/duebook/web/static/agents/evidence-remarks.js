// What a task's evidence lacks and why, in the person's language.

import { html } from "../components/html.js";
import { t } from "../core/language.js";

/** By code, a function of the remark's `count` and `tasks`. */
const REMARKS = {
  NOT_CLAIMED: () => t("It was completed without a claim, so no commits are tied to it."),
  NOT_NOTED: () => t("The work was not done in a git repository that duebook could see."),
  NO_COMMIT: () => t("The repository here lacks its commits. They may need fetching."),
  NO_GIT: () => t("The commits cannot be shown, as git is not installed on the server."),
  NO_REPOSITORY: () => t("The repository is not on the server’s machine, or has been moved."),
  TOO_SLOW: () => t("git took too long to answer. Open the task again to retry."),
  UNREADABLE: () => t("The commits are not known, as the checkout could not be read."),

  BROUGHT_IN: ({ count }) =>
    t(
      "Left out: a commit that a merge or rebase brought in.|Left out: {n} commits that a merge or rebase brought in.",
      { n: count },
    ),
  CUT: () => t("Only a part is shown. git has the rest."),
  NOT_MADE_HERE: () => t("These commits were not made in the checkout, and may be others’ work."),
  OWNERS_DIFF: () => t("Only the book’s owner is shown the diff."),
  SHARED: ({ tasks }) =>
    t("Some of these commits may belong to {tasks}, done in the same checkout.", {
      tasks: tasks.join(", "),
    }),
  WHOLE_RANGE: () => t("Commits that a merge or rebase brought in may be among these."),
};

export const explainRemark = (remark) => REMARKS[remark.code]?.(remark) ?? remark.text;

export function EvidenceRemarks({ evidence }) {
  if (!evidence) return null;
  const { unavailable, unavailable_code, remarks } = evidence;
  const all = unavailable ? [{ code: unavailable_code, text: unavailable }, ...remarks] : remarks;
  return [...new Set(all.map(explainRemark))].map((text) => html`<p class="hint">${text}</p>`);
}
