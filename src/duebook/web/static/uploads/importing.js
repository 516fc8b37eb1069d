// The dialog that imports a file, with a preview first.

import { Icon } from "../components/basics.js";
import { Dialog, openDialog } from "../components/dialog.js";
import { html } from "../components/html.js";
import { pick } from "../components/picker.js";
import { Unsaved } from "../components/unsaved.js";
import { defineCommands } from "../core/commands.js";
import { useDraft } from "../core/drafts.js";
import { t } from "../core/language.js";
import { isUnanswered } from "../core/refusals.js";
import { go } from "../core/route.js";
import { call, upload } from "../core/server.js";
import { currentList, isOwner, may, state } from "../core/state.js";
import { showRefusal, showToast } from "../core/toasts.js";
import { undo, write } from "../core/writes.js";
import { useEffect, useRef, useState } from "../vendor/hooks.js";
import { draftFrom } from "./conversation.js";
import { DestinationButton, DestinationNote, likelyProject, openProjects } from "./destination.js";
import { chooseFile, useDrop } from "./files.js";
import { addsAnything, ImportPreview, ImportSummary } from "./import-summary.js";
import { UploadProblem } from "./problem.js";

const FORMATS = {
  markdown: "Markdown",
  taskmaster: "Task Master",
  beads: "beads",
  "backlog-md": "Backlog.md",
  github: "GitHub",
  ralph: "Ralph",
  todotxt: "todo.txt",
  taskwarrior: "Taskwarrior",
  todoist: "Todoist",
  csv: "CSV",
  ics: "iCalendar",
  json: "duebook",
};

async function showLatestList() {
  const { latest_list } = await call("overview");
  if (latest_list) go("list", latest_list);
}

const listsFromFile = (project) => ({ project });

/** An export of duebook's own says which projects its tasks belong to. */
async function namesItsProjects(file) {
  const start = await file
    .slice(0, 100)
    .text()
    .catch(() => ""); // the preview says why
  return /^\s*\{\s*"duebook"/.test(start);
}

/** Beside the open list. From any other view, a plan is meant for a project's agents. */
const defaultProject = () => (currentList() ? currentList().project : likelyProject());

/** Whether a preview is that of a calendar, with no task to put in a list. */
function hasOnlyEvents({ tasks, events, restored }, file) {
  return !tasks && !restored && (events > 0 || /\.ics$/i.test(file.name));
}

function Import({ file, isExport, close }) {
  // A file cannot be kept, but what was chosen for it is there when it is dropped again.
  const [defaults] = useState({ destination: listsFromFile(isExport ? null : defaultProject()) });
  const [choices, setChoices, draft] = useDraft(`import.${file.name}`, defaults);
  const { destination, format } = choices;
  const [takesList, setTakesList] = useState(false);
  const [{ result, refusal, busyText }, setStatus] = useState({ busyText: t("Reading…") });
  const args = { name: file.name, format, project: destination.project, list: destination.list };
  const isSent = useRef(false);
  const okButton = useRef(null);
  const isDone = result && !result.dry_run;

  useEffect(() => {
    if (isSent.current) return;
    const request = new AbortController();
    function show(status) {
      if (request.signal.aborted) return;
      setStatus(status);
      if (status.result) setTakesList(!hasOnlyEvents(status.result, file));
      else if (status.refusal && draft.isUnsaved) setTakesList(true); // it may be the list's fault
    }
    show({ busyText: t("Reading…") });
    upload("import", { ...args, dry_run: true }, file, request.signal).then(
      (preview) => show({ result: preview }),
      (error) => show({ refusal: error }),
    );
    return () => request.abort();
  }, [destination, format]);
  useEffect(() => okButton.current?.focus(), [isDone]);

  async function run() {
    if (isSent.current) return;
    isSent.current = true;
    setStatus({ busyText: t("Importing…") });
    const outcome = await write([["import", args, file]], { silentRefusal: true });
    if (!outcome.refusal) draft.discard();
    const wasClosed = !state.dialogs.some((dialog) => dialog.close === close);
    if (wasClosed) {
      if (outcome.refusal) showRefusal(outcome.refusal);
      else showToast(t("Imported {name}", file));
    } else if (outcome.refusal) {
      isSent.current = false;
      setStatus({ result, refusal: outcome.refusal });
    } else {
      const [imported] = outcome.results;
      setStatus({ result: imported });
      if (imported.tasks) showLatestList().catch(showRefusal);
    }
  }

  async function chooseFormat() {
    const options = Object.entries(FORMATS).map(([value, label]) => ({ label, value }));
    const chosen = await pick({ title: t("Choose its format"), options });
    if (chosen) setChoices({ ...choices, format: chosen });
  }

  function cancel() {
    draft.discard();
    close();
  }

  // Closing with a promise makes the next dropped file wait for it.
  const undoImport = () => close(undo());
  const readAsConversation = () => close(draftFrom(file));
  const canImport = result && addsAnything(result);
  // The file may have come in, and into another project it would come in a second time.
  const isInDoubt = Boolean(result) && isUnanswered(refusal);
  const canChoose = !isSent.current && !isInDoubt;
  const keepsItsProjects = isExport && !destination.list && !result?.project;
  const goesToDestination = result?.tasks > 0 && !keepsItsProjects;
  const destinationButton = html`<${DestinationButton} destination=${destination}
    disabled=${isInDoubt} others=${openProjects().map(listsFromFile)}
    onChange=${(chosen) => setChoices({ ...choices, destination: chosen })} />`;
  const previewButtons = html`${takesList && destinationButton}
    <button class="button" onClick=${cancel}>${t("Cancel")}</button>
    <button class="button primary" disabled=${!canImport} onClick=${run}>${t("Import")}</button>`;
  const doneButtons = html`
    ${result?.revision && html`<button class="button" onClick=${undoImport}>${t("Undo")}</button>`}
    <button class="button primary" ref=${okButton} onClick=${() => close()}>${t("OK")}</button>`;
  const title = isDone ? t("Imported {name}", file) : t("Import {name}", file);
  return html`<${Dialog} title=${title} className="upload" holdsText close=${close}>
    <div class="status" role="status" tabindex="-1" autofocus>
      ${busyText && html`<p>${busyText}</p><progress aria-label=${t("Progress")} />`}
      ${refusal && html`<${UploadProblem} refusal=${refusal} />`}
      ${result && html`<${ImportSummary} result=${result} />`}
    </div>
    ${result && html`<${ImportPreview} result=${result} />`}
    ${
      canChoose &&
      html`<div class="footnote">
        ${goesToDestination && html`<${DestinationNote} destination=${destination} />`}
        <${Unsaved} draft=${draft} />
      </div>`
    }
    ${
      canChoose &&
      html`<p class="alternatives">
        <button class="link" onClick=${chooseFormat}>
          ${FORMATS[format] ?? t("Choose its format")}
        </button>
        <button class="link" onClick=${readAsConversation}>${t("Read it as a conversation")}</button>
      </p>`
    }
    <footer key=${isDone} inert=${isSent.current && !isDone}>
      ${isDone ? doneButtons : previewButtons}
    </footer>
  <//>`;
}

async function importFiles(files) {
  for (const file of files) {
    await openDialog(Import, { file, isExport: await namesItsProjects(file) });
  }
}

async function draftFromFiles(files) {
  for (const file of files) await draftFrom(file);
}

/** Only the owner imports. For a teammate who may add tasks, a file is a conversation. */
function dropAction() {
  if (state.dialogs.length || !may("todo:write")) return null;
  if (isOwner()) return { label: t("Drop to import"), run: importFiles };
  return { label: t("Drop to draft tasks"), run: draftFromFiles };
}

/** Takes the files that are dropped on the board, and says so while they are over it. */
export function DropZone() {
  const action = dropAction();
  useDrop(action?.run);
  if (!action) return null;
  return html`<div class="drop-zone"><${Icon} name="file-up" />${action.label}</div>`;
}

defineCommands("add", [
  {
    label: () => t("Import a file"),
    icon: "file-up",
    when: isOwner,
    run: () => chooseFile((file) => importFiles([file])),
  },
]);
