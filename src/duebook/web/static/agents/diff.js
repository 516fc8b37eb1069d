// The dialog that shows the diff of a task's commits.

import { Dialog, openDialog } from "../components/dialog.js";
import { html } from "../components/html.js";
import { QueryError } from "../components/problems.js";
import { shortened, t } from "../core/language.js";
import { useQuery } from "../core/queries.js";
import { useMemo } from "../vendor/hooks.js";
import { EvidenceRemarks } from "./evidence-remarks.js";

const KIND_BY_SIGN = { "+": "added", "-": "removed", "@": "hunk" };

/** The diff as `{kind, text}` runs of lines. In a file's header, "+++" is no added line. */
function runsOf(diff) {
  const runs = [];
  let isInHeader = true;
  for (const line of diff.split(/(?<=\n)/)) {
    if (line.startsWith("diff ")) isInHeader = true;
    else if (line.startsWith("@@")) isInHeader = false;
    const kind = isInHeader ? "file" : (KIND_BY_SIGN[line[0]] ?? "context");
    if (runs.at(-1)?.kind === kind) runs.at(-1).text += line;
    else runs.push({ kind, text: line });
  }
  return runs;
}

function Diff({ task, close }) {
  const query = useQuery("evidence", { task: task.id, diff: true }, { once: true });
  const diff = query.data?.diff;
  const runs = useMemo(() => (diff ? runsOf(diff) : []), [diff]);
  const title = t("Changes for “{text}”", { text: shortened(task.text) });
  return html`<${Dialog} title=${title} className="diff" close=${close}>
    <${QueryError} query=${query} />
    ${!(query.data || query.error) && html`<p role="status">${t("Reading…")}</p>`}
    <${EvidenceRemarks} evidence=${query.data} />
    <pre tabindex="0" autofocus>${runs.map(({ kind, text }) => html`<span class=${kind}>${text}</span>`)}</pre>
  <//>`;
}

export const showDiff = (task) => openDialog(Diff, { task });
