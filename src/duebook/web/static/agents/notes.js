// A task's notes, among them its past questions, answers and reviews, and the box that adds one.

import { useComposer } from "../components/composer.js";
import { html } from "../components/html.js";
import { Markdown } from "../components/markdown.js";
import { TextBox } from "../components/text-box.js";
import { relativeDate } from "../core/dates.js";
import { authorName, t } from "../core/language.js";
import { may } from "../core/state.js";
import { update } from "../tasks/actions.js";

const kindNames = () => ({
  question: t("Question"),
  answer: t("The answer"),
  summary: t("Earlier summary"),
  rejection: t("Rejected"),
});

const Note = ({ note: { author, at, kind }, elements }) =>
  html`<article class="note" data-kind=${kind || null}>
    <p class="byline">
      <strong>${authorName(author)}</strong> ${relativeDate(at)}
      ${kind && html`<span class="chip">${kindNames()[kind]}</span>`}
    </p>
    <${Markdown} elements=${elements} />
  </article>`;

/** `texts` holds the elements of each note's text. */
export function Notes({ task, texts }) {
  const send = ({ id, text }) =>
    update([task], [{ op: "note", text }], { requestId: id, silentRefusal: true });
  const { box, mark, failures } = useComposer(`note.${task.id}`, send);
  const isWithAgent = task.state === "claimed" && task.claim_session;
  const composer = html`<${TextBox} label=${t("Add a note")} placeholder=${t("Add a note")}
      enterkeyhint="send" ...${box} />
    ${
      isWithAgent &&
      html`<p class="hint heard">${t("{who} will hear of your note at its next call.", { who: task.claimed_by })}</p>`
    }
    ${failures}${mark}`;
  if (!(may("todo:write") || task.notes.length)) return null;
  return html`<section>
    <h3>${t("Notes")}</h3>
    ${task.notes.map((note, index) => html`<${Note} note=${note} elements=${texts[index]} />`)}
    ${may("todo:write") && composer}
  </section>`;
}
