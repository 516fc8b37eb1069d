// The dialog that takes a conversation, and has the server draft tasks from it.

import { Dialog, openDialog } from "../components/dialog.js";
import { html } from "../components/html.js";
import { pick } from "../components/picker.js";
import { defineCommands } from "../core/commands.js";
import { draftOf, setDraft } from "../core/drafts.js";
import { hasCtrl } from "../core/keyboard.js";
import { t } from "../core/language.js";
import { uploadAndListen } from "../core/server.js";
import { currentList, isOwner, listOf, projectNames, state } from "../core/state.js";
import { refusalMessage } from "../core/toasts.js";
import { useEffect, useState } from "../vendor/hooks.js";
import { chooseFile, useDrop } from "./files.js";
import { RecentConversations } from "./recent-conversations.js";
import { draftedBy, Review } from "./review.js";

/** Longer text does not fit the browser's storage, and is kept only until a reload. */
const MAX_STORED_LENGTH = 1_000_000;
let pasted = draftOf("conversation")?.text ?? "";

function setPasted(text) {
  pasted = text;
  setDraft("conversation", text.length <= MAX_STORED_LENGTH ? { text } : null);
}

/** The open list, unless the conversation is a recent one of another project. */
function suggestedList(source, project) {
  const projectLists = state.lists.filter((list) => list.project === (project ?? null));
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
    ${t("Nothing to do was found in this conversation.")}
    <span class="hint">${draftedBy(draft)} ${draft.warning}</span>
  </p>`;

function Conversation({ file, close }) {
  const [project, setProject] = useState(listOf(state.lastList)?.project ?? projectNames()[0]);
  /** What is being drafted: `{body}` or `{path}`, perhaps with a `choice` or `rules`. */
  const [source, setSource] = useState(file && { body: file });
  const [{ progress, draft, refusal }, setStatus] = useState({});
  const isBusy = source && !draft && !refusal;

  function start(next) {
    setStatus({});
    setSource(next);
  }

  async function chooseAmong(titles) {
    const options = titles.map((label, index) => ({ label, value: index + 1 }));
    const choice = await pick({ title: t("Which conversation?"), options });
    start(choice && { ...source, choice });
  }

  useEffect(() => {
    if (!source) return;
    const request = new AbortController();
    const { body, ...args } = source;
    const handlers = {
      progress: (data) => setStatus({ progress: data }),
      drafted: (data) => setStatus({ draft: data }),
      refused(error) {
        if (!request.signal.aborted) setStatus({ refusal: error });
      },
      titles: chooseAmong,
    };
    uploadAndListen("draft", { ...args, project }, body, handlers, request.signal).catch(
      handlers.refused,
    );
    return () => request.abort();
  }, [source]);
  useDrop(draft?.tasks.length ? null : ([body]) => start({ body }));

  if (draft?.tasks.length) {
    const onCreated = () => {
      if (source.body === pasted) setPasted("");
    };
    return html`<${Review} draft=${draft} list=${suggestedList(source, project)} close=${close}
      onBack=${() => start(null)} onCreated=${onCreated} />`;
  }

  function send() {
    if (pasted.trim()) start({ body: pasted });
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
      ${
        isOwner() &&
        html`<${RecentConversations} project=${project} onProject=${setProject}
          onChoose=${(path) => start({ path })} />`
      }
    </div>
    <div class="status" role="status">
      ${isBusy && html`<${DraftingProgress} progress=${progress} />`}
      ${draft && html`<${NoTasksFound} draft=${draft} />`}
      ${refusal && html`<p class="problem">${refusalMessage(refusal)}</p>`}
      ${
        ["MODEL_FAILED", "BAD_SETTING"].includes(refusal?.code) &&
        html`<button class="link" onClick=${() => start({ ...source, rules: true })}>
          ${t("Draft without the model")}
        </button>`
      }
    </div>
    <footer>
      <button class="text-button" onClick=${() => chooseFile((body) => start({ body }))}>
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
