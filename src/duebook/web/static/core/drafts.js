// What was typed but not saved: any JSON value, by name.
//
//   const text = draftOf("note.t4") ?? "";      setDraft("note.t4", text || null);
//   const [form, setForm, draft] = useDraft(`event.${id}`, savedForm);
//
// Call `draft.discard()` once the form is saved, and show `<Unsaved draft=${draft} />` in it.
// Each tab has its own drafts. They outlive a reload, and those of a closed tab pass to the next
// one that opens. All are forgotten when the person is signed out.

import { randomId } from "./random-id.js";
import { redraw } from "./state.js";

const PREFIX = "duebook.draft/";
const OWNER_KEY = "duebook.drafts-owner";
const TAB_KEY = "duebook.tab";

// The id is stored only between pages, or a duplicated tab would share it.
const thisTab = sessionStorage.getItem(TAB_KEY) ?? randomId();
sessionStorage.removeItem(TAB_KEY);
addEventListener("pagehide", () => sessionStorage.setItem(TAB_KEY, thisTab));

const drafts = new Map();
let owner = localStorage.getItem(OWNER_KEY);

function storedDrafts() {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
  return keys.map((key) => {
    const [, tab, ...name] = key.split("/");
    return { key, tab, name: name.join("/") };
  });
}

function store(name, value) {
  const key = `${PREFIX}${thisTab}/${name}`;
  localStorage.removeItem(key);
  // Another tab may have signed this person out.
  if (value === null || owner !== localStorage.getItem(OWNER_KEY)) return;
  try {
    localStorage.setItem(key, JSON.stringify(value));
  } catch {
    // The storage is full, so this draft lasts only as long as the page.
  }
}

/** Each open tab holds a lock. Over plain HTTP there are none, and all other tabs count as closed. */
async function openTabs() {
  navigator.locks?.request(thisTab, () => new Promise(() => {}));
  const locks = await navigator.locks?.query();
  return locks?.held.map((lock) => lock.name) ?? [];
}

/** Load this tab's drafts, then those of closed tabs. One whose box is taken waits for its turn. */
async function load() {
  const open = await openTabs();
  const stored = storedDrafts();
  const own = stored.filter(({ tab }) => tab === thisTab);
  const left = stored.filter(({ tab }) => tab !== thisTab && !open.includes(tab));
  for (const { key, name } of [...own, ...left]) {
    if (drafts.has(name)) continue;
    drafts.set(name, JSON.parse(localStorage.getItem(key)));
    localStorage.removeItem(key);
    store(name, drafts.get(name));
  }
}

await load();

/** The draft of this name, or null. */
export const draftOf = (name) => drafts.get(name) ?? null;

export const draftNames = () => [...drafts.keys()];

/** Keep a draft, or with null discard it. */
export function setDraft(name, value) {
  if (value === null) drafts.delete(name);
  else drafts.set(name, value);
  store(name, value);
  redraw();
}

/**
 * As `useState`, for a form that starts as `saved`: give `[value, setValue, {isUnsaved, discard}]`.
 * `setValue` takes a value or a function of the present one. A value equal to `saved` is no draft.
 */
export function useDraft(name, saved) {
  function setValue(next) {
    const value = typeof next === "function" ? next(draftOf(name) ?? saved) : next;
    setDraft(name, JSON.stringify(value) === JSON.stringify(saved) ? null : value);
  }
  const draft = { isUnsaved: drafts.has(name), discard: () => setDraft(name, null) };
  return [draftOf(name) ?? saved, setValue, draft];
}

/** Forget the drafts of every tab. */
export function forgetDrafts() {
  drafts.clear();
  for (const { key } of storedDrafts()) localStorage.removeItem(key);
  localStorage.removeItem(OWNER_KEY);
}

/** Say who is signed in. Anyone else's drafts are forgotten. */
export function keepDraftsOf(who) {
  if (who === owner) return;
  drafts.clear();
  if (who !== localStorage.getItem(OWNER_KEY)) forgetDrafts();
  owner = who;
  localStorage.setItem(OWNER_KEY, who);
}
