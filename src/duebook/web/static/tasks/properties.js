// The table of a task's properties in the panel, each with the control that changes it.

import { Icon, IconButton } from "../components/basics.js";
import { classes, html } from "../components/html.js";
import { reminderInWords } from "../core/durations.js";
import { t } from "../core/language.js";
import { may } from "../core/refusals.js";
import { setValues, toggleClaim } from "./actions.js";
import * as choices from "./choices.js";
import { chooseDue } from "./due.js";
import { enterTask } from "./selection.js";
import { Claim, DueDate, PanelState } from "./status.js";

const Property = ({ icon, label, children }) =>
  html`<div><dt><${Icon} name=${icon} />${label}</dt><dd>${children}</dd></div>`;

/** A property whose value is a button that calls `choose` with the task. */
const Choice = ({ task, icon, label, choose, value }) =>
  html`<${Property} icon=${icon} label=${label}>
    <button class=${classes("value", { unset: !value })} title=${label}
      disabled=${!may("todo:write")} onClick=${() => choose([task])}>${value || t("None")}</button>
  <//>`;

const AddButton = ({ task, label, choose }) =>
  may("todo:write") &&
  html`<${IconButton} icon="plus" label=${label} onClick=${() => choose([task])} />`;

function RemoveButton({ task, field, value, label }) {
  if (!may("todo:write")) return null;
  const remaining = task[field].filter((other) => other !== value);
  return html`<${IconButton} icon="x" label=${t("Remove {what}", { what: label })}
    onClick=${() => setValues(task, field, remaining)} />`;
}

function Tags({ task }) {
  const chip = (tag) =>
    html`<span key=${tag} class="chip">
      ${tag}<${RemoveButton} task=${task} field="tags" value=${tag} label=${tag} />
    </span>`;
  return html`<${Property} icon="hash" label=${t("Tags")}>
    ${task.tags.map(chip)}
    <${AddButton} task=${task} label=${t("Add a tag")} choose=${choices.chooseTag} />
  <//>`;
}

function Dependencies({ task, after }) {
  const dependency = (other) =>
    html`<span key=${other.id}
      class=${classes("dependency", { done: !task.waiting_on.includes(other.id) })}>
      <button class="value" onClick=${() => enterTask(other.id)}>${other.text}</button>
      <${RemoveButton} task=${task} field="after" value=${other.id} label=${other.text} />
    </span>`;
  return html`<${Property} icon="hourglass" label=${t("Waits for")}>
    ${after.map(dependency)}
    <${AddButton} task=${task} label=${t("Wait for a task")} choose=${choices.chooseDependency} />
  <//>`;
}

/** `after` holds the tasks that this one depends on. */
export function Properties({ task, after }) {
  const minutes = task.alarm_minutes_before;
  return html`<dl class="properties">
    <${Property} icon="check" label=${t("State")}><${PanelState} task=${task} /><//>
    <${Choice} task=${task} icon="calendar" label=${t("Due date")} choose=${chooseDue}
      value=${task.due && html`<${DueDate} task=${task} />`} />
    <${Choice} task=${task} icon="bell" label=${t("Reminder")} choose=${choices.chooseReminder}
      value=${minutes !== null && reminderInWords(minutes)} />
    <${Choice} task=${task} icon="flag" label=${t("Priority")} choose=${choices.choosePriority}
      value=${choices.priorityNames()[task.priority]} />
    <${Choice} task=${task} icon="layers" label=${t("Step")} choose=${choices.chooseStep}
      value=${task.group} />
    <${Choice} task=${task} icon="user" label=${t("Claimed by")} choose=${toggleClaim}
      value=${task.claimed_by && html`<${Claim} task=${task} />`} />
    <${Tags} task=${task} />
    <${Dependencies} task=${task} after=${after} />
  </dl>`;
}
