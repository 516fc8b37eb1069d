// Optimistic updates of tasks, for the `optimistic` option of a write.

import { idsOf } from "./selection.js";

const countDone = (tasks) => tasks.filter((task) => task.done).length;

/** Pass each of `tasks`, wherever it is shown, through `change`. A result of null removes it. */
function changing(tasks, change) {
  const ids = new Set(idsOf(tasks));
  const updateTask = (task) => (ids.has(task.id) ? change(task) : task);

  function updateSection(section) {
    const updated = section.tasks.map(updateTask).filter(Boolean);
    return {
      ...section,
      tasks: updated,
      total: section.total + updated.length - section.tasks.length,
      done: section.done + countDone(updated) - countDone(section.tasks),
    };
  }

  return (data) => {
    if (data.task) return { ...data, task: updateTask(data.task) ?? data.task };
    if (data.sections) return { ...data, sections: data.sections.map(updateSection) };
    return data;
  };
}

export const withFields = (tasks, fields) => changing(tasks, (task) => ({ ...task, ...fields }));
export const withoutTasks = (tasks) => changing(tasks, () => null);
