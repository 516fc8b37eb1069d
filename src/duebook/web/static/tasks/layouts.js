// Sections of tasks, drawn as rows under headings or as columns.

import { html } from "../components/html.js";
import { listOf, state } from "../core/state.js";
import { taskRow } from "./row.js";
import { onScreen, tasksOf } from "./selection.js";
import { stateNames } from "./status.js";
import { foldedTasks } from "./subtasks.js";

/** The one task that the Tab key stops at. */
export function tabStop(sections) {
  const tasks = tasksOf(sections);
  return tasks.find((task) => task.id === state.cursor) ?? tasks[0];
}

/** The subtasks that stand directly under their parent, or under a sibling that does. */
function nestedIds(tasks) {
  const nested = new Set();
  let head = null;
  for (const task of tasks) {
    if (task.parent && task.parent === head) nested.add(task.id);
    else head = task.id;
  }
  return nested;
}

/** All in one flat list, so that a row keeps its element when it changes section. */
export function Rows({ sections, showReady, impliedDue, heading }) {
  const areSteps = onScreen.list !== null;
  const tabbable = tabStop(onScreen.sections);
  const timesSeen = new Map(); // two steps may have the same name
  const items = [];
  for (const [index, section] of sections.entries()) {
    const stepIndex = areSteps && !section.is_later ? index : null;
    timesSeen.set(section.name, (timesSeen.get(section.name) ?? 0) + 1);
    const key = section.is_later ? "later" : `${timesSeen.get(section.name)} ${section.name}`;
    const content = heading?.(section, index);
    if (content) {
      items.push(
        html`<div role="listitem" class="heading" key=${key} data-step=${stepIndex}
          data-later=${section.is_later || null}>${content}</div>`,
      );
    }
    const nested = nestedIds(section.tasks);
    const shownParents = new Set(section.tasks.map((task) => nested.has(task.id) && task.parent));
    for (const task of section.tasks) {
      const folded = areSteps && foldedTasks(task.list_key).includes(task.id);
      const canFold = folded || (areSteps && shownParents.has(task.id));
      items.push(
        taskRow(task, {
          tabbable: task === tabbable,
          list: state.route[0] === "list" ? null : listOf(task.list_key),
          nested: nested.has(task.id),
          folded: canFold ? folded : null,
          stepIndex,
          showReady,
          impliedDue,
        }),
      );
    }
  }
  return html`<div role="list" class="rows">${items}</div>`;
}

export function Columns({ sections }) {
  const names = stateNames();
  const tabbable = tabStop(onScreen.sections);
  const column = ({ name, total, tasks }) =>
    html`<section key=${name} aria-label=${names[name]} data-column=${name}>
      <h2>${names[name]} <span class="count">${total}</span></h2>
      <div role="list">${tasks.map((task) => taskRow(task, { tabbable: task === tabbable }))}</div>
    </section>`;
  return html`<div class="columns">${sections.map(column)}</div>`;
}
