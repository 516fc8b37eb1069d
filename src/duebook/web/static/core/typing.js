// Whether the keys belong to a text box. They do from when it takes the focus until the person
// leaves it, so that they do not become shortcuts if the box disappears.

/** Keys with which a person finishes their text, or goes elsewhere. */
const FINISHING_KEYS = ["Enter", "Tab", "ArrowDown", "ArrowUp"];

let hasEnteredBox = false;
let isMidText = false;

export const isTyping = (element = document.activeElement) =>
  element.matches("input:not([type=checkbox]), textarea, select");

/** Whether the box that the person believes they are typing in has lost the focus. */
export const hasLostBox = () => hasEnteredBox && !isTyping();

/** The keys are shortcuts again. */
export function releaseKeys() {
  hasEnteredBox = false;
  isMidText = false;
}

/** As `releaseKeys`, unless the person has typed on since they last finished their text. */
export function releaseKeysIfFinished() {
  if (!isMidText) releaseKeys();
}

/** The sign-in form is meant to disappear. */
const holdsKeys = (element) => isTyping(element) && element.type !== "password";

const LISTENERS = {
  focusin({ target }) {
    if (holdsKeys(target)) hasEnteredBox = true;
    else releaseKeysIfFinished();
  },
  input({ target }) {
    if (!holdsKeys(target)) return;
    hasEnteredBox = true;
    isMidText = true;
  },
  keydown({ key, target }) {
    if (key === "Escape" && isTyping(target)) releaseKeys();
    else if (key === "Tab" || (FINISHING_KEYS.includes(key) && isTyping(target))) isMidText = false;
  },
  pointerdown({ target }) {
    releaseKeys();
    hasEnteredBox = holdsKeys(target);
  },
  hashchange: releaseKeys,
};

export function watchTyping() {
  for (const [type, listener] of Object.entries(LISTENERS)) {
    addEventListener(type, listener, { capture: true });
  }
}
