// Sections of tasks, drawn as rows under headings or as columns.

import { html } from "../components/html.js";
import { listOf, state } from "../core/state.js";
import { taskRow } from "./row.js";
import { onScreen, tasksOf } from "./selection.js";
import { stateNames } from "./status.js";

/** The one task that the Tab key stops at. */
function tabStop(sections) {
  const tasks = tasksOf(sections);
  return tasks.find((task) => task.id === state.cursor) ?? tasks[0];
}

/** All in one flat list, so that a row keeps its element when it changes section. */
export function Rows({ sections, showReady, impliedDue, heading }) {
  const areSteps = onScreen.list !== null;
  const tabbable = tabStop(sections);
  const timesSeen = new Map(); // two steps may have the same name
  const items = [];
  for (const [index, section] of sections.entries()) {
    const stepIndex = areSteps ? index : null;
    timesSeen.set(section.name, (timesSeen.get(section.name) ?? 0) + 1);
    const key = `${timesSeen.get(section.name)} ${section.name}`;
    const content = heading?.(section, index);
    if (content) {
      items.push(
        html`<div role="listitem" class="heading" key=${key} data-step=${stepIndex}>${content}</div>`,
      );
    }
    for (const task of section.tasks) {
      const list = areSteps ? null : listOf(task.list_key);
      items.push(
        taskRow(task, { tabbable: task === tabbable, stepIndex, list, showReady, impliedDue }),
      );
    }
  }
  return html`<div role="list" class="rows">${items}</div>`;
}

export function Columns({ sections }) {
  const names = stateNames();
  const tabbable = tabStop(sections);
  const column = ({ name, total, tasks }) =>
    html`<section key=${name} aria-label=${names[name]} data-column=${name}>
      <h2>${names[name]} <span class="count">${total}</span></h2>
      <div role="list">${tasks.map((task) => taskRow(task, { tabbable: task === tabbable }))}</div>
    </section>`;
  return html`<div class="columns">${sections.map(column)}</div>`;
}
