// Finding tasks for a picker.

import { call } from "../core/server.js";
import { listOf } from "../core/state.js";

/** Options for a picker: the task with this id, or the open ones with these words. */
export async function findTasks(text, list) {
  const filter = /^t\d+$/.test(text) ? { ids: [text] } : { search: text, list, limit: 20 };
  const { tasks } = await call("tasks", { ...filter, brief: true });
  return tasks.map((task) => ({
    label: task.text,
    hint: `${listOf(task.list_key)?.name} · ${task.id}`,
    value: task,
  }));
}
