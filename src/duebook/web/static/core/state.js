// The page's own state, and the person's preferences. Any change redraws the whole page, which is cheap.

const PREFERENCES = "duebook.preferences";

export const state = {
  signedIn: false,
  signInProblem: null,
  /** The server cannot be reached. */
  offline: false,
  /** The page is a list inside a chat, and not the board. */
  isInChat: false,
  route: [],
  /** The server's time in this browser's zone, the book's language, and who is signed in. */
  locale: null,
  lists: [],
  /** Where the To-do key leads: the list last open, else the one last written to. */
  lastList: null,
  latestList: null,
  sidebarOpen: false,
  dialogs: [],
  toast: null,
  reminders: [],
  apps: [],
  /** How the sync of each shared project is going. */
  shares: [],
  /** Task ids: under the cursor, selected, edited in place, and shown in the panel. */
  cursor: null,
  selected: [],
  editing: null,
  opened: null,
  /** The id of the task whose description is being edited. */
  describing: null,
  /** The id of the task whose panel shows the box for a first subtask. */
  splitting: null,
};

export const preferences = {
  theme: "system",
  language: null,
  /** The names of the folded steps, by list. */
  folded: {},
  /** The ids of the tasks whose subtasks are folded, by list. */
  foldedTasks: {},
  /** The agenda's layout: month, week or upcoming. */
  agenda: null,
  /** Until something has needed the person, the sidebar leaves out the inbox and the report. */
  hasBeenNeeded: false,
  /** When the report was last on screen (`at`), and where it then began (`since`). */
  lastReport: null,
  ...JSON.parse(localStorage.getItem(PREFERENCES)),
};

let redrawPage = () => {};
let isHeld = false;

export function onRedraw(listener) {
  redrawPage = listener;
}

export function redraw() {
  if (!isHeld) redrawPage();
}

/** Draw nothing until the function that this gives is called. */
export function holdRedraws() {
  isHeld = true;
  return () => {
    isHeld = false;
    setTimeout(redraw); // after the click
  };
}

/** Wait for a redraw that was asked for. Preact queues it as a microtask. */
export const drawn = () => Promise.resolve();

export function setState(changes) {
  Object.assign(state, changes);
  redraw();
}

export function setPreferences(changes) {
  Object.assign(preferences, changes);
  localStorage.setItem(PREFERENCES, JSON.stringify(preferences));
  redraw();
}

export const listOf = (key) => state.lists.find((list) => list.key === key);

export const listPathOf = (task) =>
  [task.project, listOf(task.list_key)?.name].filter(Boolean).join(" › ");
export const currentList = () => (state.route[0] === "list" ? listOf(state.route[1]) : undefined);

export const projectNames = () =>
  [...new Set(state.lists.map((list) => list.project))].filter(Boolean);

// These two are for leaving out what would only be refused. The server does the real check.
export const isOwner = () => state.locale.who === "owner";
export const may = (...scopes) => scopes.every((scope) => state.locale.scopes.includes(scope));

/** A copy of `items` with `item` removed if it was there, else added. */
export const toggled = (items, item) =>
  items.includes(item) ? items.filter((other) => other !== item) : [...items, item];
