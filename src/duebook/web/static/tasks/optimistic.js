// Optimistic updates of tasks, for the `optimistic` option of a write.

import { idsOf } from "./selection.js";

const countDone = (tasks) => tasks.filter((task) => task.done).length;

/** Pass each task, wherever it is shown, through `updateTask`. A result of null removes it. */
function changing(updateTask) {
  function updateSection(section) {
    const updated = section.tasks.map(updateTask).filter(Boolean);
    return {
      ...section,
      tasks: updated,
      total: section.total + updated.length - section.tasks.length,
      done: section.done + countDone(updated) - countDone(section.tasks),
    };
  }

  function updatePanel({ task, relatives }) {
    const subtasks = relatives?.subtasks.map(updateTask).filter(Boolean);
    return { task: updateTask(task) ?? task, relatives: relatives && { ...relatives, subtasks } };
  }

  return (data) => {
    if (data.task) return { ...data, ...updatePanel(data) };
    if (data.sections) return { ...data, sections: data.sections.map(updateSection) };
    return data;
  };
}

export function withFields(tasks, fields) {
  const ids = new Set(idsOf(tasks));
  return changing((task) => (ids.has(task.id) ? { ...task, ...fields } : task));
}

/** Their subtasks go with them. */
export function withoutTasks(tasks) {
  const ids = new Set(idsOf(tasks));
  return changing((task) => (ids.has(task.id) || ids.has(task.parent) ? null : task));
}
