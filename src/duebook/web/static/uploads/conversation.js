// Tasks from a conversation: getting one, and having it drafted.

import { html, Icon } from "../components/basics.js";
import { Dialog, openDialog } from "../components/dialog.js";
import { draftOf, setDraft } from "../components/field.js";
import { pick } from "../components/picker.js";
import { define } from "../core/commands.js";
import { inWords } from "../core/dates.js";
import { t } from "../core/language.js";
import { follow, upload } from "../core/server.js";
import { isOwner, listOf, projectNames, state } from "../core/state.js";
import { explain } from "../core/writes.js";
import { currentList } from "../tasks/lists.js";
import { useEffect, useState } from "../vendor/hooks.js";
import { chooseFile, useDrop } from "./files.js";
import { draftedBy, Review } from "./review.js";

/** Longer text does not fit the browser's storage, and is kept only until a reload. */
const STORED_LENGTH = 1_000_000;
let pasted = draftOf("conversation")?.text ?? "";

function keep(text) {
  pasted = text;
  setDraft("conversation", text.length <= STORED_LENGTH && { text });
}

function Recent({ project, onProject, onChoose }) {
  const [found, setFound] = useState(null);
  useEffect(() => {
    const left = new AbortController();
    setFound(null);
    upload("conversations", { project }, null, left.signal).then(setFound, (refusal) => {
      if (!left.signal.aborted) setFound({ problem: explain(refusal) });
    });
    return () => left.abort();
  }, [project]);
  const row = ({ path, title, source, changed }) =>
    html`<button key=${path} onClick=${() => onChoose(path)}>
      <${Icon} name="bot" /><span class="label">${title}</span>
      <span class="hint">${source} · ${inWords(changed)}</span>
    </button>`;
  const none = found?.problem ?? t("None from Claude Code, Codex or Gemini CLI was found.");
  return html`<section class="recent">
    <header>
      <h3>${t("Recent conversations")}</h3>
      ${
        project &&
        html`<select aria-label=${t("Project")} value=${project}
          onInput=${(event) => onProject(event.target.value)}>
          ${projectNames().map((name) => html`<option value=${name}>${name}</option>`)}
        </select>`
      }
    </header>
    ${found?.conversations?.map(row)}
    ${!found?.conversations?.length && html`<p class="hint">${found ? none : t("Reading…")}</p>`}
  </section>`;
}

function Conversation({ file, close }) {
  const [project, setProject] = useState(listOf(state.lastList)?.project ?? projectNames()[0]);
  /** What is being drafted: `{body}` or `{path}`, perhaps with a `choice` or `rules`. */
  const [source, setSource] = useState(file && { body: file });
  const [{ progress, draft, refusal }, setNews] = useState({});
  const isBusy = source && !draft && !refusal;

  function start(next) {
    setNews({});
    setSource(next);
  }

  async function chooseAmong(titles) {
    const options = titles.map((label, place) => ({ label, value: place + 1 }));
    const choice = await pick({ title: t("Which conversation?"), options });
    start(choice && { ...source, choice });
  }

  useEffect(() => {
    if (!source) return;
    const left = new AbortController();
    const { body, ...args } = source;
    const on = {
      progress: (progress) => setNews({ progress }),
      drafted: (draft) => setNews({ draft }),
      refused: (refusal) => left.signal.aborted || setNews({ refusal }),
      titles: chooseAmong,
    };
    follow("draft", { ...args, project }, body, on, left.signal).catch(on.refused);
    return () => left.abort();
  }, [source]);
  useDrop(draft?.tasks.length ? null : ([body]) => start({ body }));

  if (draft?.tasks.length) {
    const lists = state.lists.filter((it) => it.project === (project ?? null));
    const list = (!source.path || lists.includes(currentList())) && currentList();
    return html`<${Review} draft=${draft} list=${list || lists[0] || state.lists[0]} close=${close}
      onBack=${() => start(null)} onCreated=${() => source.body === pasted && keep("")} />`;
  }

  const send = () => pasted.trim() && start({ body: pasted });
  const onKeyDown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && send();
  return html`<${Dialog} title=${t("Tasks from this conversation")} kind="intake" holdsText close=${close}>
    <div class="body">
      <textarea autofocus rows="7" aria-label=${t("Conversation")} value=${pasted}
        placeholder=${t("Paste a conversation, or drop its file here")}
        onInput=${(event) => keep(event.target.value)} onKeyDown=${onKeyDown} />
      ${isOwner() && html`<${Recent} project=${project} onProject=${setProject} onChoose=${(path) => start({ path })} />`}
    </div>
    <div class="news" role="status">
      ${
        isBusy &&
        html`<p>${progress ? t("Asking the model: part {part} of {parts}", progress) : t("Reading…")}</p>
          <progress key=${!progress} aria-label=${t("Progress")}
            ...${progress && { value: progress.part - 0.5, max: progress.parts }} />`
      }
      ${draft && html`<p class="nothing">${t("Nothing to do was found in this conversation.")} <span class="hint">${draftedBy(draft)} ${draft.warning}</span></p>`}
      ${refusal && html`<p class="problem">${explain(refusal)}</p>`}
      ${
        ["MODEL_FAILED", "BAD_SETTING"].includes(refusal?.code) &&
        html`<button class="link" onClick=${() => start({ ...source, rules: true })}>${t("Draft without the model")}</button>`
      }
    </div>
    <footer>
      <button class="quiet" onClick=${() => chooseFile((body) => start({ body }))}>${t("Choose a file")}</button>
      ${isBusy && html`<button class="button" onClick=${() => start(null)}>${t("Stop")}</button>`}
      <button class="button primary" disabled=${isBusy || !pasted.trim()} onClick=${send}>${t("Draft tasks")}</button>
    </footer>
  <//>`;
}

export const draftFrom = (file) => openDialog(Conversation, { file });

define("add", [
  {
    label: () => t("Tasks from this conversation"),
    icon: "message-square-text",
    keys: ["Shift+C"],
    run: () => draftFrom(),
  },
]);
