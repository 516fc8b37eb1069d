// Every action has one entry here, from which come its key, the palette and the help.

import { t } from "./language.js";
import { state } from "./state.js";

/** In the order of the palette and the help. */
export const groups = () => ({
  add: t("Add"),
  tasks: t("Tasks"),
  list: t("List"),
  agenda: t("Agenda"),
  go: t("Go to"),
  anywhere: t("Anywhere"),
  selection: t("Selection"),
  settings: t("Settings"),
});

/** `{group, label, keys, icon, when, run, hidden}`. Labels are functions, to follow the language. */
const commands = [];

export function define(group, entries) {
  commands.push(...entries.map((entry) => ({ group, keys: [], when: () => true, ...entry })));
}

export const commandsOf = (group) => commands.filter((command) => command.group === group);

export const isTyping = (element = document.activeElement) =>
  element.matches("input:not([type=checkbox]), textarea, select");

/** Safari ends a composition before the Enter that confirms it, and then tells only by the code. */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

const ANYWHERE = ["Ctrl+K", "Ctrl+4"];

function spell(event, key) {
  const name = key === " " ? "Space" : key.length === 1 ? key.toUpperCase() : key;
  // In "?" the Shift is part of the character.
  const shift = event.shiftKey && /^[A-Z]/.test(name);
  const held = [
    (event.ctrlKey || event.metaKey) && "Ctrl",
    event.altKey && "Alt",
    shift && "Shift",
  ];
  // So is AltGr in a French "#", which Windows reports as Ctrl+Alt, and Option on a Mac.
  if (event.altKey && !event.metaKey && /^[^A-Z\d]$/.test(name)) return name;
  return [...held.filter(Boolean), name].join("+");
}

export function runKey(event) {
  if (!event.key || event.defaultPrevented || isComposing(event) || state.dialogs.length) return;
  if (["Enter", " "].includes(event.key) && event.target.matches("a, button, summary")) return;
  // Some layouts need Shift for digits, so those also go by their place on the keyboard.
  const isPlain = !event.shiftKey && !event.getModifierState("AltGraph");
  for (const key of [event.key, ...(isPlain ? [event.code.replace("Digit", "")] : [])]) {
    const keys = spell(event, key);
    if (isTyping(event.target) && !ANYWHERE.includes(keys)) continue;
    const command = commands.find((each) => each.keys.includes(keys) && each.when());
    if (command) {
      event.preventDefault();
      command.run();
      return;
    }
  }
}
