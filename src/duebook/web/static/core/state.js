// What the page knows beside the book. Any change redraws the whole page, which is cheap.

const PREFERENCES = "duebook.preferences";

export const state = {
  signedIn: false,
  signInProblem: null,
  away: false,
  route: [],
  /** The time, as the book tells it in this zone, and the book's language. */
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
  /** Task ids: under the cursor, selected, edited in place, and shown in the panel. */
  cursor: null,
  selected: [],
  editing: null,
  opened: null,
};

export const preferences = {
  theme: "system",
  language: null,
  /** The names of the folded steps, by list. */
  folded: {},
  /** The layout of the agenda. */
  agenda: null,
  ...JSON.parse(localStorage.getItem(PREFERENCES)),
};

let redraw = () => {};

export function onChange(listener) {
  redraw = listener;
}

export function set(changes = {}) {
  Object.assign(state, changes);
  redraw();
}

export function prefer(changes) {
  localStorage.setItem(PREFERENCES, JSON.stringify(Object.assign(preferences, changes)));
  redraw();
}

export const listOf = (key) => state.lists.find((list) => list.key === key);

export const projectNames = () =>
  [...new Set(state.lists.map((list) => list.project))].filter(Boolean);

/** Only for leaving out what the book would refuse. */
export const isOwner = () => state.locale.who === "owner";

export const toggled = (items, item) =>
  items.includes(item) ? items.filter((other) => other !== item) : [...items, item];
