// A project's recent conversations with agents on the server's machine, to draft tasks from.

import { Icon } from "../components/basics.js";
import { html } from "../components/html.js";
import { relativeDate } from "../core/dates.js";
import { t } from "../core/language.js";
import { explain } from "../core/refusals.js";
import { upload } from "../core/server.js";
import { projectNames } from "../core/state.js";
import { useEffect, useState } from "../vendor/hooks.js";

export function RecentConversations({ project, onProject, onChoose }) {
  const [found, setFound] = useState(null);
  useEffect(() => {
    const request = new AbortController();
    setFound(null);
    upload("conversations", { project }, null, request.signal).then(setFound, (refusal) => {
      if (!request.signal.aborted) setFound({ problem: explain(refusal) });
    });
    return () => request.abort();
  }, [project]);
  const row = ({ path, title, source, changed }) =>
    html`<button key=${path} onClick=${() => onChoose(path)}>
      <${Icon} name="bot" /><span class="label">${title}</span>
      <span class="hint">${source} · ${relativeDate(changed)}</span>
    </button>`;
  const emptyText =
    found?.problem ?? t("No conversation from Claude Code, Codex or Gemini CLI was found.");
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
    ${!found?.conversations?.length && html`<p class="hint">${found ? emptyText : t("Reading…")}</p>`}
  </section>`;
}
