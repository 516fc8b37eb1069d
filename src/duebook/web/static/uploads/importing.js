// The dialog that imports a file, with a preview first.

import { Icon } from "../components/basics.js";
import { Dialog, openDialog } from "../components/dialog.js";
import { html } from "../components/html.js";
import { pick } from "../components/picker.js";
import { defineCommands } from "../core/commands.js";
import { t } from "../core/language.js";
import { go } from "../core/route.js";
import { call, upload } from "../core/server.js";
import { currentList, isOwner, projectNames, state } from "../core/state.js";
import { refusalMessage, showRefusal, showToast } from "../core/toasts.js";
import { undo, write } from "../core/writes.js";
import { useEffect, useRef, useState } from "../vendor/hooks.js";
import { draftFrom } from "./conversation.js";
import { DestinationButton } from "./destination.js";
import { chooseFile, useDrop } from "./files.js";
import { addsAnything, ImportPreview, ImportSummary } from "./import-summary.js";

const FORMATS = {
  markdown: "Markdown",
  taskmaster: "Task Master",
  beads: "beads",
  "backlog-md": "Backlog.md",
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

const listsFromFile = (project) => ({ project, label: t("Lists from the file"), icon: "file-up" });

function Import({ file, close }) {
  const [destination, setDestination] = useState(listsFromFile(currentList()?.project ?? null));
  const [format, setFormat] = useState(null);
  const [{ result, refusal, busyText }, setStatus] = useState({ busyText: t("Reading…") });
  const args = { name: file.name, format, project: destination.project, list: destination.list };
  const isSent = useRef(false);
  const okButton = useRef(null);
  const isDone = result && !result.dry_run;

  useEffect(() => {
    const request = new AbortController();
    function show(status) {
      if (!request.signal.aborted) setStatus(status);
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
    setFormat((await pick({ title: t("Choose its format"), options })) ?? format);
  }

  // Closing with a promise makes the next dropped file wait for it.
  const undoImport = () => close(undo());
  const readAsConversation = () => close(draftFrom(file));
  const canImport = result && addsAnything(result);
  const previewButtons = html`
    <${DestinationButton} destination=${destination} onChange=${setDestination}
      others=${[...projectNames(), null].map(listsFromFile)} />
    <button class="button" onClick=${() => close()}>${t("Cancel")}</button>
    <button class="button primary" disabled=${!canImport} onClick=${run}>${t("Import")}</button>`;
  const doneButtons = html`
    ${result?.revision && html`<button class="button" onClick=${undoImport}>${t("Undo")}</button>`}
    <button class="button primary" ref=${okButton} onClick=${() => close()}>${t("OK")}</button>`;
  const title = isDone ? t("Imported {name}", file) : t("Import {name}", file);
  return html`<${Dialog} title=${title} className="upload" holdsText close=${close}>
    <div class="status" role="status" tabindex="-1" autofocus>
      ${busyText && html`<p>${busyText}</p><progress aria-label=${t("Progress")} />`}
      ${refusal && html`<p class="problem">${refusalMessage(refusal)}</p>`}
      ${result && html`<${ImportSummary} result=${result} />`}
    </div>
    ${result?.preview.length > 0 && html`<${ImportPreview} result=${result} />`}
    ${
      !isSent.current &&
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
  for (const file of files) await openDialog(Import, { file });
}

/** Takes the files that are dropped on the board, and says so while they are over it. */
export function DropZone() {
  useDrop(state.dialogs.length ? null : importFiles);
  if (state.dialogs.length) return null;
  return html`<div class="drop-zone"><${Icon} name="file-up" />${t("Drop to import")}</div>`;
}

defineCommands("add", [
  {
    label: () => t("Import a file"),
    icon: "file-up",
    when: isOwner,
    run: () => chooseFile((file) => importFiles([file])),
  },
]);
