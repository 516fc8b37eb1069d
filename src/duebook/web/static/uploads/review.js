// Reviewing drafted tasks: the person corrects them before anything is created.
//
// The review is itself a draft, so it outlives its dialog. From the time that Create is sent until
// the server answers, it has a `requestId` and cannot be changed: the tasks may exist already, and
// only the very same request is sure not to create them twice.

import { Dialog } from "../components/dialog.js";
import { html } from "../components/html.js";
import { Unsaved } from "../components/unsaved.js";
import { draftOf, setDraft } from "../core/drafts.js";
import { t } from "../core/language.js";
import { randomId } from "../core/random-id.js";
import { explain, isUnanswered } from "../core/refusals.js";
import { go } from "../core/route.js";
import { BATCH_LIMIT, write } from "../core/writes.js";
import { useRef, useState } from "../vendor/hooks.js";
import { DestinationButton, DestinationNote, destinationOf } from "./destination.js";
import { TechnicalDetails } from "./problem.js";
import { asRows, ReviewRows } from "./review-rows.js";

const REVIEW = "conversation.review";

export const unsavedReview = () => draftOf(REVIEW);
const discardReview = () => setDraft(REVIEW, null);
const changeReview = (changes) =>
  setDraft(REVIEW, unsavedReview() && { ...unsavedReview(), ...changes });
const correct = (changes) => changeReview({ ...changes, isCorrected: true });

/** Begin the review of what the server drafted. `pastedLength` is that of the text, if pasted. */
export function beginReview({ tasks, model, warning }, list, pastedLength) {
  const hasSteps = tasks.some((task) => task.group);
  const destination = destinationOf(list);
  setDraft(REVIEW, { tasks: asRows(tasks), model, warning, hasSteps, destination, pastedLength });
}

export const draftedBy = ({ model }) =>
  model ? t("Drafted by {model}.", { model }) : t("Drafted by rules, with no model.");

const chosenTasks = ({ tasks }) => tasks.filter((task) => task.ticked && task.text.trim());

/** Send the review as it is, and give the outcome of the write. */
async function sendReview() {
  const review = unsavedReview();
  const { destination, requestId = randomId() } = review;
  changeReview({ requestId });
  const args = {
    tasks: chosenTasks(review).map(({ text, group, description }) => ({
      text,
      group,
      description,
    })),
    project: destination.project,
    list: destination.list,
    create_list: Boolean(destination.isNew),
    request_id: requestId,
  };
  const confirmation = t("{n} task created|{n} tasks created", { n: args.tasks.length });
  const outcome = await write([["add", args]], { confirmation, silentRefusal: true });
  if (!isUnanswered(outcome.refusal)) changeReview({ requestId: undefined });
  return outcome;
}

export function Review({ review, onBack, onCreated, close }) {
  const { tasks, hasSteps, destination, warning } = review;
  const [refusal, setRefusal] = useState(null);
  const isSending = useRef(false);
  const isSent = Boolean(review.requestId);
  const count = chosenTasks(review).length;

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
    go("list", outcome.results[0].list_key);
  }

  function problem() {
    if (isSending.current) return null;
    if (isSent) return t("The server did not answer. Press Create again: no task is added twice.");
    if (count > BATCH_LIMIT)
      return t("A plan has at most {n} tasks. Untick some.", { n: BATCH_LIMIT });
    return refusal && explain(refusal);
  }

  const setTasks = (changed) => correct({ tasks: changed(unsavedReview().tasks) });
  return html`<${Dialog} title=${t("New tasks from this conversation")} className="upload"
    holdsText close=${close}>
    <div class="intro">
      ${t("Nothing is created until you press Create. Edit, remove, pick a list.")}
      <p class="hint">${draftedBy(review)} ${warning && t("Some damaged lines were skipped.")}</p>
      ${warning && html`<${TechnicalDetails} text=${warning} />`}
    </div>
    <div class="body bordered" tabindex="0" autofocus>
      <${ReviewRows} tasks=${tasks} setTasks=${setTasks} hasSteps=${hasSteps} disabled=${isSent} />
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
      <button class="button primary" disabled=${!count || count > BATCH_LIMIT} onClick=${create}>
        ${t("Create {n} task|Create {n} tasks", { n: count })}
      </button>
    </footer>
  <//>`;
}
