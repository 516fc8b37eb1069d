// Which views and commands a person is offered: none that could only refuse.

import { commandOptions } from "../components/menu.js";
import { t } from "../core/language.js";
import { may } from "../core/refusals.js";

/** Whether a view, by its name in the address, has anything for this person but a refusal. */
export function mayOpen(view) {
  if (view === "agenda") return may("agenda:read");
  if (view === "agents") return may("todo:read") || may("agenda:read");
  return may("todo:read");
}

const SCOPE_OF_GROUP = {
  add: "todo:write",
  agenda: "agenda:read",
  list: "todo:write",
  selection: "todo:read",
  tasks: "todo:write",
};

/** The commands that need another scope than the rest of their group. */
const scopeOfLabel = () => ({
  [t("New event")]: "agenda:write",
  [t("Open the details")]: "todo:read",
  [t("Rows or columns")]: "todo:read",
});

function hasScopeFor(group, label) {
  const scope = scopeOfLabel()[label] ?? SCOPE_OF_GROUP[group];
  return !scope || may(scope);
}

/** Whether a command is ever of use to this person. In the other groups, `when` says just that. */
export const isOffered = ({ group, label, when }) =>
  group in SCOPE_OF_GROUP ? hasScopeFor(group, label()) : when();

/** As `commandOptions`, without those that the person may not use. */
export const offeredOptions = (group) =>
  commandOptions(group).filter(({ label }) => hasScopeFor(group, label));
