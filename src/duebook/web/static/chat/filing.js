// The filing that a page came with: whether it still stands, where its tasks are, and its undo.

import { Icon } from "../components/basics.js";
import { html } from "../components/html.js";
import { singleClick } from "../core/clicks.js";
import { t } from "../core/language.js";
import { may } from "../core/refusals.js";
import { undoRevision } from "../core/writes.js";
import { rowElement } from "../tasks/selection.js";
import { useLayoutEffect, useRef } from "../vendor/hooks.js";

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

/** A plan may have joined a long list. `scrollIntoView` would scroll the chat as well. */
export function useScrollToFiled(id) {
  const hasScrolled = useRef(false);
  useLayoutEffect(() => {
    const row = !hasScrolled.current && rowElement(id);
    if (!row) return;
    hasScrolled.current = true;
    const list = row.closest(".scrollable");
    const first = row.previousElementSibling?.matches(".heading")
      ? row.previousElementSibling
      : row;
    list.scrollTop = first.getBoundingClientRect().top - list.getBoundingClientRect().top;
  });
}
