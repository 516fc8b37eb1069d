// The view is named in the address, as in #/list/list:4, so that reload and Back work.

import { setState } from "./state.js";

export const address = (...route) => `#/${route.join("/")}`;

export function readAddress() {
  const route = location.hash.startsWith("#/") ? location.hash.slice(2).split("/") : [];
  setState({ route, cursor: null, selected: [], editing: null, opened: null, sidebarOpen: false });
}

export function go(...route) {
  if (location.hash !== address(...route)) history.pushState(null, "", address(...route));
  readAddress();
}

/** As `go`, with no new entry in the browser's history. */
export function redirect(...route) {
  history.replaceState(null, "", address(...route));
  readAddress();
}
