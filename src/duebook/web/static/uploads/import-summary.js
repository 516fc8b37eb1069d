// What an import would add, or did add: its counts, its remarks and its first tasks.

import { html } from "../components/html.js";
import { t } from "../core/language.js";

/** The counts that are not zero, in words. */
function countsInWords(result) {
  const counts = [
    [result.tasks, t("{n} task|{n} tasks", { n: result.tasks })],
    [result.done, t("{n} done", { n: result.done })],
    [result.archived, t("{n} archived", { n: result.archived })],
    [result.dependencies, t("{n} dependency|{n} dependencies", { n: result.dependencies })],
    [result.notes, t("{n} note|{n} notes", { n: result.notes })],
    [result.events, t("{n} event|{n} events", { n: result.events })],
  ];
  return counts.filter(([count]) => count > 0).map(([, text]) => text);
}

export const addsAnything = (result) => result.restored || countsInWords(result).length > 0;

function remarksOf({ known, restored, remarks }) {
  const lines = Object.entries(remarks).map(([reason, [items]]) => `${reason}: ${items}.`);
  if (known) lines.unshift(t("Already in the book, and left unchanged: {n}.", { n: known }));
  if (restored) {
    lines.push(t("This is a whole book, with its ids and history. Undo does not reverse it."));
  }
  return lines;
}

export function ImportSummary({ result }) {
  const { known, lists, dry_run } = result;
  const nothingToImport = known ? t("Nothing new to import.") : t("No tasks were found to import.");
  const remarks = remarksOf(result).map((line) => html`<li>${line}</li>`);
  const addedTo = html`<p class="label">${t("Added to {place}", { place: lists.join(", ") })}</p>`;
  return html`<p><strong>${countsInWords(result).join(" · ") || nothingToImport}</strong></p>
    ${!dry_run && lists.length > 0 && addedTo}
    ${remarks.length > 0 && html`<ul class="remarks" tabindex="0">${remarks}</ul>`}`;
}

const headingOf = (task) => task && [task.list, task.group].filter(Boolean).join(" / ");

export function ImportPreview({ result: { preview, tasks } }) {
  const stateNames = { open: t("To-do"), done: t("Done"), archived: t("Archived") };
  function line(task, index) {
    const startsSection = headingOf(task) !== headingOf(preview[index - 1]);
    return html`${startsSection && html`<li><h3>${headingOf(task)}</h3></li>`}
      <li class=${task.state === "done" ? "completed" : task.state}>
        <span class="status-mark" role="img" aria-label=${stateNames[task.state]} />${task.text}
      </li>`;
  }
  const hiddenCount = tasks - preview.length;
  return html`<div class="body bordered" tabindex="0">
    <ul class="checklist">${preview.map(line)}</ul>
    ${hiddenCount > 0 && html`<p class="hint">${t("and {n} more", { n: hiddenCount })}</p>`}
  </div>`;
}
