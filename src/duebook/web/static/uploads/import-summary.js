// What an import would add, or did add: its counts, its remarks and its first tasks and events.

import { Icon } from "../components/basics.js";
import { classes, html } from "../components/html.js";
import { fullDate } from "../core/dates.js";
import { t } from "../core/language.js";
import { Differences } from "./differences.js";
import { Remarks } from "./remarks.js";

/** The counts that are not zero, in words. */
function countsInWords(result) {
  const counts = [
    [result.tasks, t("{n} task|{n} tasks", { n: result.tasks })],
    [result.done, t("{n} done", { n: result.done })],
    [result.archived, t("{n} archived", { n: result.archived })],
    [result.dependencies, t("{n} dependency|{n} dependencies", { n: result.dependencies })],
    [result.notes, t("{n} note|{n} notes", { n: result.notes })],
    [result.events, t("{n} event|{n} events", { n: result.events })],
    [result.decisions, t("{n} decision|{n} decisions", { n: result.decisions })],
    [result.updated, t("{n} updated", { n: result.updated })],
    [result.removed, t("{n} cancelled", { n: result.removed })],
    [result.conflicts, t("{n} in conflict", { n: result.conflicts })],
  ];
  return counts.filter(([count]) => count > 0).map(([, text]) => text);
}

/** By code, how the tasks were guessed. */
const guessesInWords = (column) => ({
  HEADINGS: t("The file marks no tasks, so they were guessed from its headings."),
  LIST_ITEMS: t("The file marks no tasks, so they were guessed from its lists."),
  TABLE_ROWS: t("The file marks no tasks, so they were guessed from its tables."),
  CHECKS: t("The file’s only boxes are checks, so tasks were guessed from those."),
  TITLE_COLUMN: t(
    "The titles were guessed to be in the column {column}. If not, name theirs Task.",
    { column },
  ),
});

export const addsAnything = (result) => result.restored || countsInWords(result).length > 0;

export function ImportSummary({ result }) {
  const { known, lists, dry_run, guessed, guessed_code } = result;
  const nothingToImport = known ? t("Nothing new to import.") : t("No tasks were found to import.");
  const addedTo = html`<p class="label">${t("Added to {place}", { place: lists.join(", ") })}</p>`;
  const warning = guessesInWords(guessed.match(/".*"/)?.[0])[guessed_code] ?? guessed;
  return html`<p><strong>${countsInWords(result).join(" · ") || nothingToImport}</strong></p>
    ${!dry_run && lists.length > 0 && addedTo}
    ${guessed && html`<p class="no-tasks">${warning}</p>`}
    <${Remarks} result=${result} />`;
}

const headingOf = (task) => task && [task.list, task.group].filter(Boolean).join(" / ");

function taskLine(task, index, tasks) {
  const stateNames = { open: t("To-do"), done: t("Done"), archived: t("Archived") };
  const startsSection = headingOf(task) !== headingOf(tasks[index - 1]);
  return html`${startsSection && html`<li><h3>${headingOf(task)}</h3></li>`}
    <li class=${classes(task.state === "done" ? "completed" : task.state, { nested: task.is_subtask })}>
      <span class="status-mark" role="img" aria-label=${stateNames[task.state]} />${task.text}
    </li>`;
}

const eventLine = ({ title, start, recurrence }) =>
  html`<li class="previewed-event">
    <span class="hint">${fullDate(start)}</span>
    <span>${title}</span>
    ${recurrence && html`<${Icon} name="repeat" label=${t("Repeats")} />`}
  </li>`;

export function ImportPreview({ result }) {
  const { preview, event_preview, differences, tasks, events, dry_run } = result;
  const shownCount = preview.length + event_preview.length;
  if (!shownCount && !differences.length) return null;
  const hiddenCount = dry_run && shownCount ? tasks + events - shownCount : 0;
  return html`<div class="body bordered" tabindex="0">
    <ul class="checklist">
      <${Differences} result=${result} />
      ${event_preview.length > 0 && html`<li><h3>${t("Agenda")}</h3></li>`}
      ${event_preview.map(eventLine)} ${preview.map(taskLine)}
    </ul>
    ${hiddenCount > 0 && html`<p class="hint">${t("and {n} more", { n: hiddenCount })}</p>`}
  </div>`;
}
