// The table of a task's properties in the panel, each with the control that changes it.

import { Icon, IconButton } from "../components/basics.js";
import { classes, html } from "../components/html.js";
import { reminderInWords } from "../core/durations.js";
import { t } from "../core/language.js";
import { enterTask } from "../core/panel.js";
import { may } from "../core/state.js";
import { setValues, toggleClaim } from "./actions.js";
import * as choices from "./choices.js";
import { chooseDue } from "./due.js";
import { outdent } from "./reordering.js";
import { chooseRepeat, RepeatInWords } from "./repeats.js";
import { chooseStart, startInWords } from "./snooze.js";
import { Claim, DueDate, PanelState } from "./status.js";
import { startAdding } from "./subtasks.js";
import { WebLink } from "./web-link.js";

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

function Related({ icon, label, tasks, children }) {
  if (!tasks.length) return null;
  const link = (other) =>
    html`<span key=${other.id} class=${classes("dependency", { done: other.done || other.archived })}>
      <button class="value" onClick=${() => enterTask(other.id)}>${other.text}</button>${children}
    </span>`;
  return html`<${Property} icon=${icon} label=${label}>${tasks.map(link)}<//>`;
}

function Parent({ task, parent }) {
  return html`<${Related} icon="corner-down-right" label=${t("Parent")} tasks=${parent ? [parent] : []}>
    ${
      may("todo:write") &&
      html`<${IconButton} icon="x" label=${t("Take out of its parent")} onClick=${() => outdent([task])} />`
    }
  <//>`;
}

const Link = ({ task }) =>
  html`<${Property} icon="external-link" label=${t("Link")}>
    <${WebLink} url=${task.url} />
    ${
      may("todo:write") &&
      html`<${IconButton} icon="pencil" label=${t("Change the link")}
        onClick=${() => choices.chooseUrl([task])} />`
    }
  <//>`;

/** What few tasks have takes a row only once it is set. Until then it is offered here. */
function Unset({ task, subtasks }) {
  if (task.archived || !may("todo:write")) return null;
  const offers = [
    [!(task.parent || subtasks.length), "list-tree", t("Add a subtask"), startAdding],
    [!(task.start || task.done), "alarm-clock", t("Snooze until…"), chooseStart],
    [!(task.recurrence || task.done), "repeat", t("Repeats"), chooseRepeat],
    [!task.assignee, "at-sign", t("Assignee"), choices.chooseAssignee],
    [!task.url, "external-link", t("Link"), choices.chooseUrl],
  ].filter(([isOffered]) => isOffered);
  if (!offers.length) return null;
  const button = ([, icon, label, choose]) =>
    html`<${IconButton} key=${icon} icon=${icon} label=${label} onClick=${() => choose([task])} />`;
  return html`<${Property} icon="plus" label=${t("More")}>${offers.map(button)}<//>`;
}

/** `after` holds the tasks that this one depends on, and `relatives` the others that it names. */
export function Properties({ task, after, relatives }) {
  const { parent, subtasks, found_in, found } = relatives;
  const ifSet = (icon, label, choose, value) =>
    value &&
    html`<${Choice} task=${task} icon=${icon} label=${label} choose=${choose} value=${value} />`;
  const minutes = task.alarm_minutes_before;
  return html`<dl class="properties">
    <${Property} icon="check" label=${t("State")}><${PanelState} task=${task} /><//>
    <${Parent} task=${task} parent=${parent} />
    ${ifSet("alarm-clock", t("Start"), chooseStart, task.start && startInWords(task.start))}
    <${Choice} task=${task} icon="calendar" label=${t("Due date")} choose=${chooseDue}
      value=${task.due && html`<${DueDate} task=${task} />`} />
    ${ifSet("repeat", t("Repeats"), chooseRepeat, task.recurrence && html`<${RepeatInWords} task=${task} />`)}
    <${Choice} task=${task} icon="bell" label=${t("Reminder")} choose=${choices.chooseReminder}
      value=${minutes !== null && reminderInWords(minutes)} />
    <${Choice} task=${task} icon="flag" label=${t("Priority")} choose=${choices.choosePriority}
      value=${choices.priorityNames()[task.priority]} />
    <${Choice} task=${task} icon="layers" label=${t("Step")} choose=${choices.chooseStep}
      value=${task.group} />
    ${ifSet("at-sign", t("Assignee"), choices.chooseAssignee, choices.assigneeName(task.assignee))}
    <${Choice} task=${task} icon="user" label=${t("Claimed by")} choose=${toggleClaim}
      value=${task.claimed_by && html`<${Claim} task=${task} />`} />
    <${Tags} task=${task} />
    <${Dependencies} task=${task} after=${after} />
    ${task.url && html`<${Link} task=${task} />`}
    <${Related} icon="telescope" label=${t("Found in")} tasks=${found_in ? [found_in] : []} />
    <${Related} icon="telescope" label=${t("Led to")} tasks=${found} />
    <${Unset} task=${task} subtasks=${subtasks} />
  </dl>`;
}
