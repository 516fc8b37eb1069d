// Importing a file: what would come in, then what did.

import { html, Icon } from "../components/basics.js";
import { Dialog, openDialog } from "../components/dialog.js";
import { pick } from "../components/picker.js";
import { define } from "../core/commands.js";
import { t } from "../core/language.js";
import { go } from "../core/route.js";
import { call, upload } from "../core/server.js";
import { isOwner, projectNames, state } from "../core/state.js";
import { complain, explain, toast, undo, write } from "../core/writes.js";
import { currentList } from "../tasks/lists.js";
import { useEffect, useRef, useState } from "../vendor/hooks.js";
import { draftFrom } from "./conversation.js";
import { chooseFile, Place, useDrop } from "./files.js";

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

const counts = (result) =>
  [
    [result.tasks, t("{n} task|{n} tasks", { n: result.tasks })],
    [result.done, t("{n} done", { n: result.done })],
    [result.archived, t("{n} archived", { n: result.archived })],
    [result.dependencies, t("{n} dependency|{n} dependencies", { n: result.dependencies })],
    [result.notes, t("{n} note|{n} notes", { n: result.notes })],
    [result.events, t("{n} event|{n} events", { n: result.events })],
  ].flatMap(([n, text]) => (n ? [text] : []));

const bringsSomething = (result) => result?.restored || (result && counts(result).length > 0);

function Summary({ result }) {
  const { known, restored, remarks, lists, dry_run } = result;
  const nothing = known ? t("Nothing new to import.") : t("No tasks were found to import.");
  const left = Object.entries(remarks).map(([why, [which]]) => `${why}: ${which}.`);
  if (known) left.unshift(t("Already in the book, and left unchanged: {n}.", { n: known }));
  if (restored)
    left.push(t("This is a whole book, with its ids and history. Undo does not reverse it."));
  return html`<p><strong>${counts(result).join(" · ") || nothing}</strong></p>
    ${!dry_run && lists.length > 0 && html`<p class="label">${t("Added to {place}", { place: lists.join(", ") })}</p>`}
    ${left.length > 0 && html`<ul class="remarks" tabindex="0">${left.map((line) => html`<li>${line}</li>`)}</ul>`}`;
}

function Preview({ result: { preview, tasks } }) {
  const marks = { open: t("To-do"), done: t("Done"), archived: t("Archive") };
  const heading = (task) => task && [task.list, task.group].filter(Boolean).join(" / ");
  const line = (task, at) =>
    html`${heading(task) !== heading(preview[at - 1]) && html`<li><h3>${heading(task)}</h3></li>`}
      <li class=${task.state === "done" ? "completed" : task.state}>
        <span class="mark" role="img" aria-label=${marks[task.state]} />${task.text}
      </li>`;
  return html`<div class="body ruled" tabindex="0">
    <ul class="checklist">${preview.map(line)}</ul>
    ${tasks > preview.length && html`<p class="hint">${t("and {n} more", { n: tasks - preview.length })}</p>`}
  </div>`;
}

async function showLatestList() {
  const { latest_list } = await call("overview");
  if (latest_list) go("list", latest_list);
}

const asInFile = (project) => ({ project, label: t("The file's own lists"), icon: "file-up" });

function Import({ file, close }) {
  const [place, setPlace] = useState(asInFile(currentList()?.project ?? null));
  const [format, setFormat] = useState(null);
  const [{ result, refusal, busy }, setNews] = useState({ busy: t("Reading…") });
  const args = { name: file.name, format, project: place.project, list: place.list };
  const sent = useRef(false);
  const finish = useRef(null);
  const isDone = result && !result.dry_run;

  useEffect(() => {
    const left = new AbortController();
    const show = (news) => left.signal.aborted || setNews(news);
    show({ busy: t("Reading…") });
    upload("import", { ...args, dry_run: true }, file, left.signal).then(
      (result) => show({ result }),
      (refusal) => show({ refusal }),
    );
    return () => left.abort();
  }, [place, format]);
  useEffect(() => finish.current?.focus(), [isDone]);

  async function run() {
    if (sent.current) return;
    sent.current = true;
    setNews({ busy: t("Importing…") });
    const { refusal, results } = await write([["import", args, file]], { quiet: true });
    if (!state.dialogs.some((it) => it.close === close)) {
      return refusal ? complain(refusal) : toast(t("Imported {name}", file));
    }
    sent.current = !refusal;
    setNews(refusal ? { result, refusal } : { result: results[0] });
    if (results[0]?.tasks) showLatestList().catch(complain);
  }

  async function chooseFormat() {
    const options = Object.entries(FORMATS).map(([value, label]) => ({ label, value }));
    setFormat((await pick({ title: t("Choose its format"), options })) ?? format);
  }

  const then = (act) => () => close(act());
  const before = html`<${Place} place=${place} onChange=${setPlace} others=${[...projectNames(), null].map(asInFile)} />
    <button class="button" onClick=${() => close()}>${t("Cancel")}</button>
    <button class="button primary" disabled=${!bringsSomething(result)} onClick=${run}>${t("Import")}</button>`;
  const after = html`${result?.revision && html`<button class="button" onClick=${then(undo)}>${t("Undo")}</button>`}
    <button class="button primary" ref=${finish} onClick=${() => close()}>${t("OK")}</button>`;
  const title = isDone ? t("Imported {name}", file) : t("Import {name}", file);
  return html`<${Dialog} title=${title} kind="intake" holdsText close=${close}>
    <div class="news" role="status" tabindex="-1" autofocus>
      ${busy && html`<p>${busy}</p><progress aria-label=${t("Progress")} />`}
      ${refusal && html`<p class="problem">${explain(refusal)}</p>`}
      ${result && html`<${Summary} result=${result} />`}
    </div>
    ${result?.preview.length > 0 && html`<${Preview} result=${result} />`}
    ${
      !sent.current &&
      html`<p class="otherwise">
        <button class="link" onClick=${chooseFormat}>${FORMATS[format] ?? t("Choose its format")}</button>
        <button class="link" onClick=${then(() => draftFrom(file))}>${t("Read it as a conversation")}</button>
      </p>`
    }
    <footer key=${isDone} inert=${sent.current && !isDone}>${isDone ? after : before}</footer>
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

define("add", [
  {
    label: () => t("Import a file"),
    icon: "file-up",
    when: isOwner,
    run: () => chooseFile((file) => importFiles([file])),
  },
]);
