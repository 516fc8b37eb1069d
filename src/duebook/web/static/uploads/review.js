// Reviewing drafted tasks: the person corrects them before anything is created.
//
// The review is itself a draft, so it outlives its dialog. From the time that Create is sent until
// the server answers, it has a `requestId` and cannot be changed: the tasks may exist already, and
// only the very same request is sure not to create them twice.

import { Dialog } from "../components/dialog.js";
import { html } from "../components/html.js";
import { TechnicalDetails } from "../components/problems.js";
import { Unsaved } from "../components/unsaved.js";
import { draftOf, setDraft } from "../core/drafts.js";
import { t } from "../core/language.js";
import { randomId } from "../core/random-id.js";
import { explain, isUnanswered } from "../core/refusals.js";
import { go } from "../core/route.js";
import { BATCH_LIMIT, write } from "../core/writes.js";
import { useRef, useState } from "../vendor/hooks.js";
import { DestinationButton, DestinationNote, destinationOf } from "./destination.js";
import { UploadProblem } from "./problem.js";
import { asRows, awaitedBy, DecisionRows, ReviewRows } from "./review-rows.js";

const REVIEW = "conversation.review";

export const unsavedReview = () => draftOf(REVIEW);
const discardReview = () => setDraft(REVIEW, null);
const changeReview = (changes) =>
  setDraft(REVIEW, unsavedReview() && { ...unsavedReview(), ...changes });
const correct = (changes) => changeReview({ ...changes, isCorrected: true });

/** Begin the review of what the server drafted. `pastedLength` is that of the text, if pasted. */
export function beginReview({ tasks, decisions, ...outcome }, list, pastedLength) {
  setDraft(REVIEW, {
    ...outcome,
    tasks: asRows(tasks),
    decisions: asRows(decisions),
    hasSteps: tasks.some((task) => task.group),
    destination: destinationOf(list),
    pastedLength,
  });
}

export const modelNeeded = () =>
  t("A model is needed: the rules cannot read speech, long prose or this language.");

export const draftedBy = ({ model }) =>
  model ? t("Drafted by {model}.", { model }) : t("Drafted by rules, with no model.");

const ticked = (rows = []) => rows.filter((row) => row.ticked && row.text.trim());

/** The call that creates what is ticked, and its confirmation. */
function creation(review) {
  const { project, list, isNew } = review.destination;
  const decisions = ticked(review.decisions).map(({ text }) => text);
  const rows = ticked(review.tasks);
  if (!rows.length) {
    const ops = decisions.map((text) => ({ op: "remember", text }));
    return ["update", { ops, project: project ?? "none" }, t("Decision added")];
  }
  const nameOf = (row) => (rows.includes(row) ? `#${rows.indexOf(row) + 1}` : row.filed);
  const tasks = rows.map((row) => ({
    text: row.text,
    group: row.group,
    description: row.description,
    due: row.due || null,
    after: awaitedBy(row, review.tasks).map(nameOf).filter(Boolean),
  }));
  const args = { tasks, decisions, project, list, create_list: Boolean(isNew) };
  return ["add", args, t("{n} task created|{n} tasks created", { n: tasks.length })];
}

/** Send the review as it is, and give the outcome of the write. */
async function sendReview() {
  const review = unsavedReview();
  const { requestId = randomId() } = review;
  changeReview({ requestId });
  const [name, args, confirmation] = creation(review);
  const call = [name, { ...args, request_id: requestId }];
  const outcome = await write([call], { confirmation, silentRefusal: true });
  if (!isUnanswered(outcome.refusal)) changeReview({ requestId: undefined });
  return outcome;
}

const Unfinished = ({ unfinished }) =>
  html`<p class="problem">
      ${t("Only {done} of {parts} parts were drafted. Go back and draft again for the rest.", unfinished)}
    </p>
    <${UploadProblem} refusal=${unfinished} />`;

export function Review({ review, onBack, onCreated, close }) {
  const { tasks, decisions = [], hasSteps, destination, warning, unfinished } = review;
  const [refusal, setRefusal] = useState(null);
  const isSending = useRef(false);
  const isSent = Boolean(review.requestId);
  const count = ticked(tasks).length;
  const isOnlyDecisions = !count && ticked(decisions).length > 0;

  async function create() {
    if (isSending.current) return;
    isSending.current = true;
    setRefusal(null);
    const outcome = await sendReview();
    isSending.current = false;
    if (outcome.refusal) return setRefusal(outcome.refusal);
    discardReview();
    onCreated();
    close();
    if (count) go("list", outcome.results[0].list_key);
  }

  function problem() {
    if (isSending.current) return null;
    if (isSent) return t("The server did not answer. Press Create again: no task is added twice.");
    if (count > BATCH_LIMIT)
      return t("A plan has at most {n} tasks. Untick some.", { n: BATCH_LIMIT });
    return refusal && explain(refusal);
  }

  const setTasks = (changed) => correct({ tasks: changed(unsavedReview().tasks) });
  const setDecisions = (changed) => correct({ decisions: changed(unsavedReview().decisions) });
  return html`<${Dialog} title=${t("New tasks from this conversation")} className="upload"
    holdsText close=${close}>
    <div class="intro">
      ${t("Nothing is created until you press Create. Edit, remove, pick a list.")}
      <p class="hint">${draftedBy(review)} ${warning && t("Some damaged lines were skipped.")}</p>
      <${TechnicalDetails} text=${warning} />
      ${review.needs_model && html`<p class="problem">${modelNeeded()}</p>`}
      ${unfinished && html`<${Unfinished} unfinished=${unfinished} />`}
    </div>
    <div class="body bordered" tabindex="0" autofocus>
      <${ReviewRows} tasks=${tasks} setTasks=${setTasks} hasSteps=${hasSteps} disabled=${isSent} />
      <${DecisionRows} decisions=${decisions} setDecisions=${setDecisions} disabled=${isSent} />
    </div>
    <div class="status" role="status">${problem() && html`<p class="problem">${problem()}</p>`}</div>
    <div class="footnote">
      <${DestinationNote} destination=${destination} />
      <${Unsaved} draft=${{ isUnsaved: true, discard: discardReview }} />
    </div>
    <footer>
      <${DestinationButton} destination=${destination} disabled=${isSent}
        onChange=${(chosen) => correct({ destination: chosen })} />
      <button class="button" disabled=${isSent} onClick=${onBack}>${t("Back")}</button>
      <button class="button primary" disabled=${!(count || isOnlyDecisions) || count > BATCH_LIMIT}
        onClick=${create}>
        ${isOnlyDecisions ? t("Add the decisions") : t("Create {n} task|Create {n} tasks", { n: count })}
      </button>
    </footer>
  <//>`;
}
