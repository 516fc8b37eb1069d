// Which views a person is offered: none that could only refuse.

import { may } from "../core/state.js";

/** Whether a view, by its name in the address, has anything for this person but a refusal. */
export function mayOpen(view) {
  if (view === "agenda") return may("agenda:read");
  if (view === "agents") return may("todo:read") || may("agenda:read");
  return may("todo:read");
}
