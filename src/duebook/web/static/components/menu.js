// Menus of commands.

import { commandsOf, groupNames } from "../core/commands.js";
import { pick } from "./picker.js";

/** The commands of a group that apply at present, as options whose values run them. */
export const commandOptions = (group) =>
  commandsOf(group)
    .filter((command) => !command.hidden && command.when())
    .map(({ label, icon, keys, run }) => ({ label: label(), icon, keys: keys[0], value: run }));

export async function openMenu(group) {
  const run = await pick({ title: groupNames()[group], options: commandOptions(group) });
  run?.();
}
