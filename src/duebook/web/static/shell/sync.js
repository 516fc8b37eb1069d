// Under a shared project's name: when its sync last worked and, in a dialog, why it does not.

import { Icon } from "../components/basics.js";
import { Dialog, openDialog } from "../components/dialog.js";
import { classes, html } from "../components/html.js";
import { TechnicalDetails } from "../components/problems.js";
import { dayOf, formatTime, fullDate, today } from "../core/dates.js";
import { t } from "../core/language.js";
import { state } from "../core/state.js";
import { useEffect } from "../vendor/hooks.js";

const DAMAGED_SHOWN = 5;

const shareOf = (project) => state.shares.find((share) => share.project === project);

function lastWorked({ worked_at: at }) {
  if (!at) return t("Not synced yet");
  return t("Synced: {when}", { when: dayOf(at) === today() ? formatTime(at) : fullDate(at) });
}

function SyncStatus({ project, close }) {
  const share = shareOf(project);
  useEffect(() => {
    if (!share) close();
  }, [share]);
  if (!share) return null;
  const { remote, error, damaged, conflicts } = share;
  const files = damaged.slice(0, DAMAGED_SHOWN).join(", ");
  return html`<${Dialog} title=${t("Shared through git")} className="sync-status" close=${close}>
    ${remote && html`<p>${t("Everyone who can read {remote} can read these tasks.", { remote })}</p>`}
    <p>${lastWorked(share)}</p>
    ${share.has_unsent && html`<p>${t("Changes made here wait to go out.")}</p>`}
    ${share.is_failing && html`<p>${t("The last sync failed. Nothing is lost, and it is tried again.")}</p>`}
    <${TechnicalDetails} text=${error} isCause />
    ${files && html`<p>${t("Damaged files on the branch, which are skipped ({n}): {files}", { n: damaged.length, files })}</p>`}
    ${conflicts.length > 0 && html`<p>${t("These conflicts were settled. Run “duebook sync” to clear the list.")}</p>`}
    <${TechnicalDetails} text=${conflicts.join("\n")} isCause />
  <//>`;
}

export function SyncLine({ project }) {
  const share = shareOf(project);
  if (!share) return null;
  const failing = share.is_failing || share.damaged.length > 0 || share.conflicts.length > 0;
  return html`<button class=${classes("sync-line", { failing })}
    onClick=${() => openDialog(SyncStatus, { project })}>
    <${Icon} name="git-branch" />${failing ? t("Sync needs attention") : lastWorked(share)}
  </button>`;
}
