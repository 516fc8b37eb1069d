// Stand-ins for what the board's modules use and a chat's sandbox forbids: storage, links and forms.

import { hostCapabilities, hostContext, offer, onHost } from "./host.js";

const SAVE_DELAY_MS = 300;
let saveTimer;

/** Some hosts keep a page's state with its message. Elsewhere it lasts as long as the page. */
function saveViewState() {
  clearTimeout(saveTimer);
  const { maxBytes = 0, readOnly } = hostCapabilities.viewState ?? {};
  const state = { ...localStorage };
  if (readOnly || new Blob([JSON.stringify(state)]).size > maxBytes) return;
  return offer("ui/set-view-state", { state });
}

function saveSoon() {
  clearTimeout(saveTimer);
  saveTimer = setTimeout(saveViewState, SAVE_DELAY_MS);
}

class MemoryStorage {
  getItem(key) {
    return this[key] ?? null;
  }

  setItem(key, value) {
    this[key] = value;
    saveSoon();
  }

  removeItem(key) {
    if (key in this) saveSoon();
    delete this[key];
  }
}

Object.defineProperties(window, {
  localStorage: { value: Object.assign(new MemoryStorage(), hostContext.viewState) },
  sessionStorage: { value: new MemoryStorage() },
});
Object.defineProperty(navigator, "locks", { value: undefined });
onHost("ui/resource-teardown", saveViewState);

function followOrSubmit(event) {
  const control = event.target.closest("a[href], form button");
  if (event.defaultPrevented || !(control?.href || control?.type === "submit")) return;
  event.preventDefault();
  if (control.target) offer("ui/open-link", { url: control.href });
  if (control.form?.reportValidity()) control.form.dispatchEvent(new Event("submit"));
}

addEventListener("click", followOrSubmit);
