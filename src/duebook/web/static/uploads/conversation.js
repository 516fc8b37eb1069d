// The dialog that takes a conversation, and has the server draft tasks from it.

import { askToConfirm, Dialog, openDialog } from "../components/dialog.js";
import { html } from "../components/html.js";
import { pick } from "../components/picker.js";
import { TechnicalDetails } from "../components/problems.js";
import { Unsaved } from "../components/unsaved.js";
import { defineCommands } from "../core/commands.js";
import { draftOf, useDraft } from "../core/drafts.js";
import { hasCtrl } from "../core/keyboard.js";
import { t } from "../core/language.js";
import { uploadAndListen } from "../core/server.js";
import { currentList, isOwner, state } from "../core/state.js";
import { useEffect, useState } from "../vendor/hooks.js";
import { likelyProject } from "./destination.js";
import { DrafterButton, RULES, useDrafters } from "./drafters.js";
import { chooseFile, useDrop } from "./files.js";
import { UploadProblem } from "./problem.js";
import { RecentConversations } from "./recent-conversations.js";
import { beginReview, draftedBy, modelNeeded, Review, unsavedReview } from "./review.js";

const PASTED = "conversation.text";

export const hasUnsavedConversation = () => Boolean(draftOf(PASTED) || unsavedReview());

/** A new draft takes the place of the review, so corrections are not given up without a word. */
async function mayReplaceReview() {
  if (!unsavedReview()?.isCorrected) return true;
  return askToConfirm({
    title: t("Draft again?"),
    text: t("Your corrections to the unsaved tasks will be lost."),
    action: t("Draft again"),
  });
}

/** The open list, unless the conversation is a recent one of another project. */
function suggestedList(source, project) {
  const projectLists = state.lists.filter((list) => list.project === project);
  const open = currentList();
  if (open && (!source.path || projectLists.includes(open))) return open;
  return projectLists[0] ?? state.lists[0];
}

function DraftingProgress({ progress }) {
  // The keys differ, since a bar that has had a value does not go back to having none.
  if (!progress) {
    return html`<p>${t("Reading…")}</p><progress key="reading" aria-label=${t("Progress")} />`;
  }
  return html`<p>${t("Asking the model: part {part} of {parts}", progress)}</p>
    <progress key="asking" aria-label=${t("Progress")} value=${progress.part - 0.5}
      max=${progress.parts} />`;
}

const NoTasksFound = ({ draft }) =>
  html`<p class="no-tasks">
    ${draft.needs_model ? modelNeeded() : t("Nothing to do was found in this conversation.")}
    <span class="hint">${draftedBy(draft)}</span>
  </p>
  <${TechnicalDetails} text=${draft.warning} />`;

function Conversation({ file, close }) {
  const [project, setProject] = useState(likelyProject);
  const [pasted, setPasted, pastedDraft] = useDraft(PASTED, "");
  const [showsReview, setShowsReview] = useState(!file);
  /** What is being drafted: `{body}` or `{path}`, perhaps with a `choice` or `with`. */
  const [source, setSource] = useState(null);
  const [{ progress, draft, refusal }, setStatus] = useState({});
  const drafters = useDrafters();
  const hasModelFailed = /^(MODEL_|CLIENT_|BAD_SETTING)/.test(refusal?.code);
  const isBusy = source && !draft && !refusal;

  function start(next) {
    setStatus({});
    setSource(next);
  }

  async function startAnew(next) {
    if (await mayReplaceReview()) start({ ...next, with: drafters.chosen });
  }

  function onDrafted(drafted) {
    const { tasks, decisions, unfinished, needs_model } = drafted;
    if (!tasks.length && !decisions.length)
      return setStatus(unfinished ? { refusal: unfinished } : { draft: drafted });
    // Pasted text goes once its tasks are created, unless some of it is still unread.
    const readLength = unfinished || needs_model ? undefined : source.body?.length;
    beginReview(drafted, suggestedList(source, project), readLength);
    start(null);
    setShowsReview(true);
  }

  async function chooseAmong(titles) {
    const options = titles.map((label, index) => ({ label, value: index + 1 }));
    const choice = await pick({ title: t("Which conversation?"), options });
    start(choice && { ...source, choice });
  }

  async function chooseDrafter(offered) {
    const chosen = await drafters.choose(offered);
    if (chosen) start({ ...source, with: chosen });
    else if (isBusy) start(null);
  }

  useEffect(() => {
    if (!source) return;
    const request = new AbortController();
    const { body, ...args } = source;
    const handlers = {
      progress: (data) => setStatus({ progress: data }),
      drafted: onDrafted,
      refused(error) {
        if (!request.signal.aborted) setStatus({ refusal: error });
      },
      titles: chooseAmong,
      drafters: chooseDrafter,
    };
    const query = { ...args, project, offer: true };
    uploadAndListen("draft", query, body, handlers, request.signal).catch(handlers.refused);
    return () => request.abort();
  }, [source]);
  useEffect(() => {
    if (file) startAnew({ body: file });
  }, []);
  const review = showsReview && unsavedReview();
  useDrop(review ? null : ([body]) => startAnew({ body }));

  if (review) {
    const onCreated = () => {
      if (review.pastedLength === pasted.length) pastedDraft.discard();
    };
    return html`<${Review} review=${review} close=${close} onBack=${() => setShowsReview(false)}
      onCreated=${onCreated} />`;
  }

  function send() {
    if (pasted.trim()) startAnew({ body: pasted });
  }

  function onKeyDown(event) {
    if (event.key === "Enter" && hasCtrl(event)) send();
  }

  return html`<${Dialog} title=${t("Tasks from this conversation")} className="upload" holdsText
    close=${close}>
    <div class="body">
      <textarea autofocus rows="7" aria-label=${t("Conversation")} value=${pasted}
        placeholder=${t("Paste a conversation, or drop its file here")}
        onInput=${(event) => setPasted(event.target.value)} onKeyDown=${onKeyDown} />
      <div class="footnote"><${Unsaved} draft=${pastedDraft} /></div>
      <${DrafterButton} ...${drafters} disabled=${isBusy} />
      ${
        isOwner() &&
        html`<${RecentConversations} project=${project} onProject=${setProject}
          onChoose=${(path) => startAnew({ path })} />`
      }
    </div>
    <div class="status" role="status">
      ${isBusy && html`<${DraftingProgress} progress=${progress} />`}
      ${draft && html`<${NoTasksFound} draft=${draft} />`}
      ${refusal && html`<${UploadProblem} refusal=${refusal} />`}
      ${
        (hasModelFailed || draft?.needs_model) &&
        drafters.drafters.length > 1 &&
        html`<button class="link" onClick=${() => chooseDrafter()}>${t("Choose who drafts")}</button>`
      }
      ${
        hasModelFailed &&
        html`<button class="link" onClick=${() => start({ ...source, with: RULES })}>
          ${t("Draft without the model")}
        </button>`
      }
      ${
        unsavedReview() &&
        html`<button class="link" onClick=${() => setShowsReview(true)}>
          ${t("Return to the unsaved tasks")}
        </button>`
      }
    </div>
    <footer>
      <button class="text-button" onClick=${() => chooseFile((body) => startAnew({ body }))}>
        ${t("Choose a file")}
      </button>
      ${isBusy && html`<button class="button" onClick=${() => start(null)}>${t("Stop")}</button>`}
      <button class="button primary" disabled=${isBusy || !pasted.trim()} onClick=${send}>
        ${t("Draft tasks")}
      </button>
    </footer>
  <//>`;
}

export const draftFrom = (file) => openDialog(Conversation, { file });

defineCommands("add", [
  {
    label: () => t("Tasks from this conversation"),
    icon: "message-square-text",
    keys: ["Shift+C"],
    run: () => draftFrom(),
  },
]);
