// Asking whether to undo the later changes that are in the way of an undo.

import { Dialog, openDialog } from "../components/dialog.js";
import { html } from "../components/html.js";
import { t } from "../core/language.js";
import { showToast } from "../core/toasts.js";
import { isTyping } from "../core/typing.js";
import { onUndoConflict } from "../core/writes.js";
import { Revision } from "./revision.js";

function UndoConflict({ later, close }) {
  const n = later.length;
  return html`<${Dialog} title=${t("Later changes are in the way")} className="undo-conflict"
    close=${close}>
    <p>${t("To undo it, this has to be undone too:|To undo it, these {n} have to be undone too:", { n })}</p>
    <ul class="activity" tabindex="0">
      ${later.map((revision) => html`<${Revision} revision=${revision} />`)}
    </ul>
    <footer>
      <button class="button" autofocus onClick=${() => close()}>${t("Keep everything")}</button>
      <button class="button primary" onClick=${() => close(true)}>
        ${t("Undo both|Undo them all", { n })}
      </button>
    </footer>
  <//>`;
}

onUndoConflict((later, undoAll) => {
  async function ask() {
    if (await openDialog(UndoConflict, { later })) undoAll();
  }
  // A late reply must not take the focus from a text box.
  if (!isTyping()) return ask();
  const action = { label: t("Details"), run: ask };
  showToast(t("Later changes are in the way"), { action, isError: true });
});
