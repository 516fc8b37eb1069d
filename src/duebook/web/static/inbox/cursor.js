// The inbox's cursor, and the keys that clear it.

import { defineCommands } from "../core/commands.js";
import { hasCtrl } from "../core/keyboard.js";
import { t } from "../core/language.js";
import { enterTask } from "../core/panel.js";
import { preferences, state } from "../core/state.js";
import { isTyping } from "../core/typing.js";
import { setCursor } from "../tasks/selection.js";
import { approve, needOf, releaseLapsed } from "../tasks/verdicts.js";
import { useLayoutEffect } from "../vendor/hooks.js";

let shown = [];
/** One task may have two items, so the cursor is on a version. */
let cursorVersion = null;

const cardOf = ({ version }) =>
  [...document.querySelectorAll("[data-version]")].find((card) => card.dataset.version === version);

export const currentItem = () =>
  shown.find(({ version, task }) => version === cursorVersion && task.id === state.cursor);

/** Record the items as those on screen. When the panel closes, the keys go back to their card. */
export function useAsShown(items) {
  shown = items;
  useLayoutEffect(
    () => () => {
      shown = [];
    },
    [],
  );
  useLayoutEffect(() => {
    const item = currentItem();
    if (item && !state.opened) cardOf(item).focus({ preventScroll: true });
  }, [state.opened === null]);
}

export function pointAt(item) {
  if (item.version === currentItem()?.version) return;
  cursorVersion = item.version;
  setCursor(item.task.id);
}

function moveTo(item) {
  pointAt(item);
  cardOf(item).focus({ preventScroll: true });
  cardOf(item).scrollIntoView({ block: "nearest" });
}

/** After a key, go on to the next item that waits. After a click, nothing may scroll. */
export function moveOn(item, event) {
  if (event?.detail > 0) return cardOf(item).focus({ preventScroll: true });
  const index = shown.findIndex(({ version }) => version === item.version);
  const others = [...shown.slice(index + 1), ...shown.slice(0, index)];
  moveTo(others.find(({ isOver }) => !isOver) ?? item);
}

const step = (by) => () => {
  const index = shown.indexOf(currentItem());
  const item = index < 0 ? (shown.find(({ isOver }) => !isOver) ?? shown[0]) : shown[index + by];
  if (item) moveTo(item);
};

const stepThroughButtons = (by) => (item) => {
  const buttons = [...cardOf(item).querySelectorAll(".choices button:enabled")];
  const index = buttons.indexOf(document.activeElement);
  (index < 0 ? buttons[0] : buttons[index + by])?.focus();
};

const thenMoveOn = (write) => (item) => {
  write(item.task);
  moveOn(item);
};

const focusReply = (item) => cardOf(item).querySelector("textarea").focus();

const navigation = (label, keys, run, when = () => shown.length > 0) => ({
  label,
  keys,
  run,
  when,
  subject: currentItem,
  hidden: true,
  scope: "todo:read",
});

/** A command for the item under the cursor, while it waits with one of these needs. */
const itemCommand = (label, icon, key, needs, run) => ({
  label,
  icon,
  keys: [key],
  run,
  when: () => currentItem()?.isOver === false && needs.includes(needOf(currentItem().task)),
  subject: currentItem,
  scope: "todo:write",
});

const choiceCommand = (label, key, by) => ({
  ...navigation(label, [key], stepThroughButtons(by), currentItem),
  scope: "todo:write",
});

const commands = [
  navigation(() => t("Next item"), ["ArrowDown", "J"], step(1)),
  navigation(() => t("Previous item"), ["ArrowUp", "K"], step(-1)),
  choiceCommand(() => t("Next choice"), "ArrowRight", 1),
  choiceCommand(() => t("Previous choice"), "ArrowLeft", -1),
  navigation(
    () => t("Open the details"),
    ["Enter"],
    ({ task }) => enterTask(task.id),
    currentItem,
  ),
  itemCommand(
    () => t("Type an answer or a reason"),
    "pencil",
    "A",
    ["question", "review"],
    focusReply,
  ),
  itemCommand(() => t("Approve"), "check", "Y", ["review"], thenMoveOn(approve)),
  itemCommand(
    () => t("Release a lapsed claim"),
    "clock",
    "L",
    ["lapsed"],
    thenMoveOn(releaseLapsed),
  ),
];

defineCommands(
  "inbox",
  commands.map((command) => ({ ...command, inHelp: () => preferences.hasBeenNeeded })),
);

/**
 * A letter that is none of a card's keys begins its reply. Otherwise a sentence that is typed
 * without going to the box would run as shortcuts, and approve other cards.
 */
export function beginReplyAtLetter(event) {
  const isLetter = /^\p{L}$/u.test(event.key) && !(hasCtrl(event) || event.altKey);
  if (!isLetter || event.repeat || isTyping(event.target)) return;
  const key = event.key.toUpperCase();
  if (!event.shiftKey && commands.some(({ keys, when }) => keys.includes(key) && when())) return;
  const box = event.currentTarget.querySelector("textarea:enabled");
  if (!box) return;
  event.stopPropagation();
  box.focus();
}
