// Saying why something was refused or has failed.

import { language, t } from "../core/language.js";
import { explain } from "../core/refusals.js";
import { html } from "./html.js";

export const Refused = ({ refusal, className = "problem" }) =>
  refusal && html`<p class=${className} role="alert">${explain(refusal)}</p>`;

/** Why a box's text was refused, if it was. */
export const Problem = ({ refusal }) => Refused({ refusal, className: "box-problem" });

export const QueryError = ({ query }) => Refused({ refusal: query.error });

/** The server's own English, folded away. With `isCause`, it is open for those who read English. */
export const TechnicalDetails = ({ text, isCause }) =>
  text &&
  html`<details class="technical" open=${isCause && language() === "en"}>
    <summary>${t("Technical details")}</summary>
    <p lang="en">${text}</p>
  </details>`;
