// Menus of commands.

import { boundRun, commandsOf, groupNames } from "../core/commands.js";
import { pick } from "./picker.js";

/** The commands of a group that apply at present, as options whose values run them. */
export const commandOptions = (group) =>
  commandsOf(group)
    .filter((command) => !command.hidden && command.when())
    .map((command) => ({
      label: command.label(),
      icon: command.icon,
      keys: command.keys[0],
      value: boundRun(command),
    }));

export async function openMenu(group) {
  const run = await pick({ title: groupNames()[group], options: commandOptions(group) });
  run?.();
}
