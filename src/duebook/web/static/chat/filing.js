// The filing that a page came with: whether it still stands, and its undo.

import { Icon } from "../components/basics.js";
import { html } from "../components/html.js";
import { singleClick } from "../core/clicks.js";
import { t } from "../core/language.js";
import { may } from "../core/state.js";
import { undoRevision } from "../core/writes.js";

/** The arguments of the `log` that has the filing alone, if there is one. */
export const logOfFiling = ({ revision = 0 }) => ({
  since: Math.max(0, revision - 1),
  before: revision + 1,
  changes: 1,
});

/** In a restored or another book, the filing's number may be that of something else. */
export const findFiling = (log, { at }) =>
  log?.revisions.find((revision) => Date.parse(revision.at) === Date.parse(at));

export function FilingButton({ filing }) {
  if (!(filing && may("todo:write"))) return null;
  const { undone_by } = filing;
  const reverse = () => undoRevision(undone_by ? { ...filing, revision: undone_by } : filing);
  return html`<button class="text-button" onClick=${singleClick(reverse)}>
    <${Icon} name=${undone_by ? "repeat" : "undo-2"} />
    ${undone_by ? t("File it again") : t("Undo the filing")}
  </button>`;
}
