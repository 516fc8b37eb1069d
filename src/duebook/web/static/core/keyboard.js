// Reading key presses, and running the commands that they are shortcuts for.

import { boundRun, commandForShortcut } from "./commands.js";
import { t } from "./language.js";
import { state } from "./state.js";
import { showToast } from "./toasts.js";
import { hasLostBox, isTyping, releaseKeys } from "./typing.js";

const SHORTCUTS_WHILE_TYPING = ["Ctrl+K", "Ctrl+4"];
/** Held down, these would go on to each task that comes under the cursor. */
const KEYS_THAT_ACT_ONCE = ["Space", "Delete", "Backspace", "U", "P", "C", "Y", "L"];
/** Space and Enter work these. A row's tick leaves them to the commands. */
const CONTROLS = "a, button, summary, [type=checkbox]:not(.row .tick)";
const COMPOSITION_KEY_CODE = 229;

/** What the next shortcut has to wait for, and whether one is waiting for it. */
let unfinished = null;
let isShortcutWaiting = false;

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

/** Make the next shortcut wait for a promise, and drop it if the promise is rejected. */
export function finishBeforeNextShortcut(promise) {
  const finish = () => {
    unfinished = null;
  };
  unfinished = promise;
  promise.then(finish, finish);
}

/** Any keys that follow a waiting shortcut are dropped, since they may be meant for its dialog. */
async function runWhenFinished(shortcuts) {
  if (isShortcutWaiting) return;
  isShortcutWaiting = true;
  await unfinished.then(
    () => runFirst(shortcuts),
    () => {},
  );
  isShortcutWaiting = false;
}

/** Run the command of the first shortcut that has one, and give that command. */
function runFirst(shortcuts) {
  const command = shortcuts.map(commandForShortcut).find(Boolean);
  if (command) boundRun(command)();
  return command;
}

/** A key was meant for a box that has disappeared. Only Escape and Tab do anything. */
function catchStrayKey(event) {
  if (event.key === "Escape") return releaseKeys();
  if (event.key === "Tab" || hasCtrl(event)) return;
  event.preventDefault();
  showToast(t("The box that you were typing in has closed. Press Esc to go on."), {
    isError: true,
  });
}

const isModifier = ({ key }) => ["Shift", "Control", "Alt", "AltGraph", "Meta"].includes(key);

export function runShortcut(event) {
  if (!event.key || event.defaultPrevented || isComposing(event) || state.dialogs.length) return;
  if (isModifier(event) || !(state.signedIn && state.locale)) return;
  const shortcuts = possibleShortcuts(event);
  if (isTyping(event.target) || hasLostBox()) {
    const allowed = shortcuts.filter((shortcut) => SHORTCUTS_WHILE_TYPING.includes(shortcut));
    if (allowed.length) releaseKeys();
    if (runFirst(allowed)) event.preventDefault();
    else if (hasLostBox()) catchStrayKey(event);
  } else if (event.repeat && KEYS_THAT_ACT_ONCE.includes(shortcuts[0])) {
    event.preventDefault();
  } else if (unfinished) {
    event.preventDefault();
    runWhenFinished(shortcuts);
  } else {
    const pressesControl = ["Enter", " "].includes(event.key) && event.target.matches(CONTROLS);
    if (!pressesControl && runFirst(shortcuts)) event.preventDefault();
  }
}
