// The toolbar that appears while tasks are selected.

import { IconButton } from "../components/basics.js";
import { html } from "../components/html.js";
import { boundRun, commandsOf } from "../core/commands.js";
import { t } from "../core/language.js";
import { setState, state } from "../core/state.js";
import { openTaskMenu } from "./commands.js";

/** The icons of the task commands that get a button, if they have a key too. */
const BUTTON_ICONS = [
  "check",
  "calendar",
  "alarm-clock",
  "arrow-right-left",
  "archive",
  "archive-arrow-up",
];

export function SelectionBar() {
  if (!state.selected.length) return null;
  const offered = commandsOf("tasks").filter(
    ({ icon, keys, when }) => BUTTON_ICONS.includes(icon) && keys.length > 0 && when(),
  );
  return html`<div class="selection-bar" role="toolbar" aria-label=${t("Selection")}>
    <span>${t("{n} selected", { n: state.selected.length })}</span>
    ${offered.map(
      (command) =>
        html`<${IconButton} icon=${command.icon} label=${command.label()}
          onClick=${boundRun(command)} />`,
    )}
    <${IconButton} icon="ellipsis" label=${t("More")} onClick=${openTaskMenu} />
    <${IconButton} icon="x" label=${t("Close")} onClick=${() => setState({ selected: [] })} />
  </div>`;
}
