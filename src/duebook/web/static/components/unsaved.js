// The mark on a box or form whose content is only a draft.

import { t } from "../core/language.js";
import { html } from "./html.js";

/** A box that loses the focus saves its text, which is not what Discard means. */
const keepFocus = (event) => event.preventDefault();

/** `draft` is `{isUnsaved, discard}`, as `useDraft` gives it. Without `discard` there is no button. */
export const Unsaved = ({ draft: { isUnsaved, discard } }) =>
  isUnsaved &&
  html`<span class="unsaved">
    ${t("Unsaved")}
    ${
      discard &&
      html`<button type="button" class="link" onMouseDown=${keepFocus} onClick=${discard}>
        ${t("Discard")}
      </button>`
    }
  </span>`;
