// The registry of commands. Keyboard shortcuts, menus, the palette and the help all read it.

import { t } from "./language.js";
import { may } from "./state.js";

/** The names of the groups, in the order of the palette and the help. */
export const groupNames = () => ({
  add: t("Add"),
  inbox: t("Needs you"),
  tasks: t("Tasks"),
  list: t("List"),
  agenda: t("Agenda"),
  go: t("Go to"),
  general: t("General"),
  selection: t("Selection"),
  settings: t("Settings"),
});

/** The scope that a group's commands need, unless they name another. */
const SCOPE_OF_GROUP = {
  add: "todo:write",
  agenda: "agenda:read",
  list: "todo:write",
  selection: "todo:read",
  tasks: "todo:write",
};

const commands = [];

function hasScopeFor({ group, scope = SCOPE_OF_GROUP[group] }) {
  return !scope || may(scope);
}

/**
 * Register commands, each as `{label, icon, keys, scope, when, subject, run, hidden, inHelp}`.
 *
 * `label` is a function, so that it follows the language. `when()` says whether the command applies
 * at present. A `hidden` command is in the help but in no menu. `run` is given what `subject()`
 * gave when the command was offered.
 */
export function defineCommands(group, entries) {
  commands.push(...entries.map((entry) => ({ group, keys: [], when: () => true, ...entry })));
}

/** A function that runs the command on its present subject, however long a menu stays open. */
export function boundRun({ subject, run }) {
  const offeredOn = subject?.();
  return () => run(offeredOn);
}

/** The commands of a group that this person's token allows. */
export const commandsOf = (group) =>
  commands.filter((command) => command.group === group && hasScopeFor(command));

/** Whether an allowed command is ever of use. In a group with no scope, `inHelp` or else `when` says so. */
export const isOffered = ({ group, when, inHelp = when }) => group in SCOPE_OF_GROUP || inHelp();

export const commandForShortcut = (shortcut) =>
  commands.find(
    (command) => command.keys.includes(shortcut) && hasScopeFor(command) && command.when(),
  );
