// The toolbar that appears while tasks are selected.

import { IconButton } from "../components/basics.js";
import { html } from "../components/html.js";
import { commandsOf } from "../core/commands.js";
import { t } from "../core/language.js";
import { setState, state } from "../core/state.js";
import { openTaskMenu } from "./commands.js";
import { targetTasks } from "./selection.js";

/** The icons of the task commands that get a button. */
const BUTTON_ICONS = ["check", "calendar", "arrow-right-left", "archive", "archive-arrow-up"];

export function SelectionBar() {
  if (!state.selected.length) return null;
  const offered = commandsOf("tasks").filter(
    ({ icon, when }) => BUTTON_ICONS.includes(icon) && when(),
  );
  return html`<div class="selection-bar" role="toolbar" aria-label=${t("Selection")}>
    <span>${t("{n} selected", { n: targetTasks().length })}</span>
    ${offered.map(
      ({ icon, label, run }) =>
        html`<${IconButton} icon=${icon} label=${label()} onClick=${run} />`,
    )}
    <${IconButton} icon="ellipsis" label=${t("More")} onClick=${openTaskMenu} />
    <${IconButton} icon="x" label=${t("Close")} onClick=${() => setState({ selected: [] })} />
  </div>`;
}
