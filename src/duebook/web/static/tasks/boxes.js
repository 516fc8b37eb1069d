// Ticking a box in a task's description.

import { update } from "./actions.js";

function withBox(node, box, checked) {
  if (typeof node === "string") return node;
  if (node.box === box) return { ...node, checked };
  return { ...node, children: node.children.map((child) => withBox(child, box, checked)) };
}

/** The book refuses it if that box has other words than `label` by now. */
export function tickBox(task, { box, label }, done) {
  function optimistic(data) {
    if (data.task?.id !== task.id) return data;
    return { ...data, description: data.description.map((node) => withBox(node, box, done)) };
  }
  return update([task], [{ op: "tick", box, done, was: label }], { optimistic });
}
