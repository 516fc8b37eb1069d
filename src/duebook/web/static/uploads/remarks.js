// What of a file did not come in as it was written, in the board's language.

import { html } from "../components/html.js";
import { TechnicalDetails } from "../components/problems.js";
import { t } from "../core/language.js";

/** By code, the remarks that are followed by the titles and lines that they concern. */
const reasonsWithPlaces = (places) => ({
  ABSENT: t("No longer in the file, and left as it is: {places}", { places }),
  AMBIGUOUS_DATE: t(
    "Day and month could be either way round, so kept in the description: {places}",
    { places },
  ),
  ASSIGNED: t("Assigned, so offered to no other agent: {places}", { places }),
  BAD_DATE: t("Not a single date, so kept in the description: {places}", { places }),
  BAD_FIELD: t("A value does not fit its field, so is kept in the description: {places}", {
    places,
  }),
  BAD_TIME: t("Left out, as its time is missing or cannot be read: {places}", { places }),
  CALENDAR_NOT_ADDED: t("Left out, as a calendar has to be added with its address: {places}", {
    places,
  }),
  CANCELLED: t("Cancelled, so left out or removed: {places}", { places }),
  CANCELLED_BUT_EDITED: t("Cancelled in the file, but kept as it was changed here: {places}", {
    places,
  }),
  CHECK: t("Kept in the description as a check, not as a subtask: {places}", { places }),
  COMMENT: t("Comments left out: {places}", { places }),
  CUT_OFF: t("Not shortened, as the file seems to be cut off there: {places}", { places }),
  CUT_SHORT: t("Cut short, as the text is too long: {places}", { places }),
  ENCODING: t("Not UTF-8, so read as {places}. Check the accented letters.", { places }),
  ERASED: t("Deleted permanently before, so left out: {places}", { places }),
  LINK_DIRECTION: t("Dependencies left out, as their direction is not known: {places}", { places }),
  LINK_LOOP: t("Dependency left out, as it would close a loop: {places}", { places }),
  LINK_NOT_IN_SOURCE: t("Dependency left out, as it is not in the file: {places}", { places }),
  MORE_ISSUES: t("There may be more issues: gh lists 30 unless it is given {places}.", { places }),
  MARK_GUESSED: t("The meaning of a mark was guessed, as the file has no legend: {places}", {
    places,
  }),
  MOVED_AWAY: t("In another project, so left out: {places}", { places }),
  NEW_SOURCE: t("Taken for another file than the earlier {places}, which it is like.", { places }),
  NO_TEXT: t("Left out, for having no text: {places}", { places }),
  NOT_A_TASK: t("Left out, as it is not a task: {places}", { places }),
  NOT_AN_EVENT: t("Left out, as it is neither an event nor a task: {places}", { places }),
  NOT_TAKEN: t("Not taken as a task, though it looks like one: {places}", { places }),
  OLDER_VERSION: t("Left out, as the book has a newer version of it: {places}", { places }),
  ONCE_A_YEAR: t("Repeats once a year, though some calendars repeat it every month: {places}", {
    places,
  }),
  OUTDATED: t("Left out, as the file has a newer version of it: {places}", { places }),
  READ_ONLY: t("Left out, as a read-only calendar has it already: {places}", { places }),
  REMOVED_HERE: t("Removed here before, so left out: {places}", { places }),
  REWORDED: t("Taken for a rewording: {places}", { places }),
  SAME_SOURCE: t("Taken for the file that was imported as {places}.", { places }),
  SECOND_HEADING: t("Its step’s heading is repeated, to keep the file’s order: {places}", {
    places,
  }),
  STATUS_HELD: t("Unknown status, so put off: {places}", { places }),
  STATUS_OPEN: t("Unknown status, so taken as open: {places}", { places }),
  STEPS_IN_ORDER: t("Steps are now in order in {places}, for its earlier tasks too.", { places }),
  UNDER_NO_TASK: t("Text left out, as it is under no task: {places}", { places }),
});

/** By code, the remarks whose particulars are sentences of the server's. */
const reasonsInShort = (n, places) => ({
  FIRST_OCCURRENCE_ONLY: t(
    "{n} event comes without its repeat.|{n} events come without their repeat.",
    { n },
  ),
  LEFT_OUT: t(
    "{n} event cannot be read, and is left out.|{n} events cannot be read, and are left out.",
    { n },
  ),
  NO_HISTORY: t("The tasks come without their old ids, history, claims and checklists."),
  NOT_KEPT: t("Some details are not kept, such as guests or further reminders: {places}", {
    places,
  }),
  UNKNOWN_ZONE: t("{n} unknown time zone was guessed.|{n} unknown time zones were guessed.", { n }),
});

/** Translate the words that join places, as in `"Bake" (line 2) on "Shop" and 3 more`. */
function translatePlaces(places) {
  const translateJoints = (text) =>
    text
      .replace(/\bline (\d+)/g, (_, line) => t("line {line}", { line }))
      .replace(/\blines ([\d-]+)/g, (_, lines) => t("lines {lines}", { lines }))
      .replace(/\band ([\d,]+) more$/, (_, n) =>
        t("and {n} more", { n: Number(n.replaceAll(",", "")) }),
      )
      .replace(" on ", " → ");
  const parts = places.split(/("[^"]*")/);
  return parts.map((part) => (part.startsWith('"') ? part : translateJoints(part))).join("");
}

/** Give `{text, original}`. `original` is the server's English, where `text` says less. */
function wordRemark(reason, [places = ""], { code, count } = {}) {
  const translated = translatePlaces(places);
  const text = reasonsWithPlaces(translated)[code];
  if (text) return { text };
  return {
    text:
      reasonsInShort(count, translated)[code] ??
      t("Parts of the file are not kept as they were written."),
    original: `${reason}: ${places}.`,
  };
}

export function Remarks({ result: { known, restored, remarks, remark_codes } }) {
  const worded = Object.entries(remarks).map(([reason, places]) =>
    wordRemark(reason, places, remark_codes[reason]),
  );
  const lines = [...new Set(worded.map(({ text }) => text))];
  if (known) lines.unshift(t("Already in the book, and left unchanged: {n}.", { n: known }));
  if (restored) {
    lines.push(t("This is a whole book, with its ids and history. Undo does not reverse it."));
  }
  const originals = worded.map(({ original }) => original).filter(Boolean);
  if (!lines.length) return null;
  return html`<div class="remarks" tabindex="0">
    ${lines.map((line) => html`<p>${line}</p>`)}
    <${TechnicalDetails} text=${originals.join("\n")} />
  </div>`;
}
