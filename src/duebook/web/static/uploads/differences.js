// The tasks and events that a second import found to differ from the file.

import { fieldNames } from "../agents/revision.js";
import { html } from "../components/html.js";
import { t } from "../core/language.js";

const mergedFields = () => ({
  ...fieldNames(),
  archived: t("Archived"),
  done: t("Done"),
  found_in: t("Found in"),
  in_review: t("Review"),
  list: t("List"),
  location: t("Location"),
  name: t("Name"),
  occurrences: t("Single occurrences"),
  order: t("Place in the list"),
  steps_in_order: t("Order of the steps"),
  time: t("Date and time"),
  title: t("Title"),
});

function differenceLine({ id, text, fields, theirs }) {
  const known = mergedFields();
  const names = fields.map((name) => known[name]).filter(Boolean);
  return html`<li class="difference" key=${id}>
    <span>${text}</span>
    <span class="hint">${names.join(", ")}</span>
    ${theirs && html`<span class="hint theirs">${t("In the file: {text}", { text: theirs })}</span>`}
  </li>`;
}

/** Conflicts come first, since they are what a person has to look at. */
export function Differences({ result: { differences, conflicts, updated, kept } }) {
  const sections = [
    ["conflict", conflicts, t("In conflict: yours stays, and a task gets the file’s as a note")],
    ["updated", updated, t("Updated from the file")],
    ["kept", kept, t("Changed here, and kept")],
  ];
  return sections.map(([outcome, count, heading]) => {
    const shown = differences.filter((each) => each.outcome === outcome);
    const n = count - shown.length;
    if (!shown.length) return null;
    return html`<li><h3>${heading}</h3></li>
      ${shown.map(differenceLine)} ${n > 0 && html`<li class="hint">${t("and {n} more", { n })}</li>`}`;
  });
}
