// The registry of commands. Keyboard shortcuts, menus, the palette and the help all read it.

import { t } from "./language.js";

/** The names of the groups, in the order of the palette and the help. */
export const groupNames = () => ({
  add: t("Add"),
  tasks: t("Tasks"),
  list: t("List"),
  agenda: t("Agenda"),
  go: t("Go to"),
  general: t("General"),
  selection: t("Selection"),
  settings: t("Settings"),
});

const commands = [];

/**
 * Register commands, each as `{label, icon, keys, when, subject, run, hidden}`.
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

export const commandsOf = (group) => commands.filter((command) => command.group === group);

export const commandForShortcut = (shortcut) =>
  commands.find((command) => command.keys.includes(shortcut) && command.when());
