// Why a file or a conversation was refused.

import { html } from "../components/html.js";
import { TechnicalDetails } from "../components/problems.js";
import { explain } from "../core/refusals.js";

/** For these, only the server's own words say what to correct in the file or in its settings. */
const WITH_SERVERS_WORDS = [
  "BAD_ARGUMENT",
  "BAD_COLOR",
  "BAD_FILE",
  "BAD_SETTING",
  "CLIENT_FAILED",
  "CLIENT_MISSING",
  "CLIENT_OVER_LIMIT",
  "CLIENT_SIGNED_OUT",
  "CLIENT_SILENT",
  "MODEL_FAILED",
  "TOO_LONG",
  "TOO_MANY",
];

export const UploadProblem = ({ refusal }) =>
  html`<p class="problem">${explain(refusal)}</p>
    ${WITH_SERVERS_WORDS.includes(refusal.code) && html`<${TechnicalDetails} text=${refusal.message} />`}`;
