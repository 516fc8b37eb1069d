// Reading key presses, and running the commands that they are shortcuts for.

import { commandForShortcut } from "./commands.js";
import { state } from "./state.js";

const SHORTCUTS_WHILE_TYPING = ["Ctrl+K", "Ctrl+4"];
const COMPOSITION_KEY_CODE = 229;

export const isTyping = (element = document.activeElement) =>
  element.matches("input:not([type=checkbox]), textarea, select");

/** Whether a key belongs to an input method. For its final Enter, Safari sets only the key code. */
export const isComposing = (event) => event.isComposing || event.keyCode === COMPOSITION_KEY_CODE;

/** Whether Ctrl is held, or Command on a Mac. */
export const hasCtrl = (event) => event.ctrlKey || event.metaKey;

function keyName(key) {
  if (key === " ") return "Space";
  return key.length === 1 ? key.toUpperCase() : key;
}

/** A key with the event's modifiers, as in "Ctrl+Shift+Z". */
function shortcutName(event, key) {
  const name = keyName(key);
  // A French "#" takes AltGr, which Windows reports as Ctrl+Alt. On a Mac it takes Option.
  const isSymbol = /^[^A-Z\d]$/.test(name);
  if (isSymbol && event.altKey && !event.metaKey) return name;

  const modifiers = [];
  if (hasCtrl(event)) modifiers.push("Ctrl");
  if (event.altKey) modifiers.push("Alt");
  // In "?" the Shift is part of the character.
  if (event.shiftKey && /^[A-Z]/.test(name)) modifiers.push("Shift");
  return [...modifiers, name].join("+");
}

/** The shortcuts that a key press may stand for, the likeliest first. */
function possibleShortcuts(event) {
  const keys = [event.key];
  // Some layouts need Shift for digits, so digits also go by their position on the keyboard.
  if (!event.shiftKey && !event.getModifierState("AltGraph")) {
    keys.push(event.code.replace("Digit", ""));
  }
  return keys.map((key) => shortcutName(event, key));
}

export function runShortcut(event) {
  if (!event.key || event.defaultPrevented || isComposing(event) || state.dialogs.length) return;
  if (["Enter", " "].includes(event.key) && event.target.matches("a, button, summary")) return;
  for (const shortcut of possibleShortcuts(event)) {
    if (isTyping(event.target) && !SHORTCUTS_WHILE_TYPING.includes(shortcut)) continue;
    const command = commandForShortcut(shortcut);
    if (command) {
      event.preventDefault();
      command.run();
      return;
    }
  }
}
