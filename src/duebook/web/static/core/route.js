// The view is named in the address, as in #/list/list:4, so that reload and Back work.

import { setState, state } from "./state.js";
import { releaseKeysIfFinished } from "./typing.js";

/** The state of the history's entry for a panel that covers the view. */
const COVERED = "covered";

export const address = (...route) => `#/${route.join("/")}`;

function show(route) {
  releaseKeysIfFinished();
  setState({ route, cursor: null, selected: [], editing: null, opened: null, sidebarOpen: false });
}

export const readAddress = () =>
  show(location.hash.startsWith("#/") ? location.hash.slice(2).split("/") : []);

/** As `go`, with no new entry in the browser's history. */
export function redirect(...route) {
  history.replaceState(null, "", address(...route));
  readAddress();
}

export function go(...route) {
  if (state.isInChat) return show(route); // the address and the history are the host's
  if (location.hash !== address(...route)) {
    if (history.state === COVERED) history.replaceState(null, "", address(...route));
    else history.pushState(null, "", address(...route));
  }
  readAddress();
}

/** Give the panel its own entry in the history while it covers the view, so that Back closes it. */
export function markCovered(isCovered) {
  if (isCovered === (history.state === COVERED)) return;
  if (isCovered) history.pushState(COVERED, "");
  else history.back();
}

export function closePanelOnBack() {
  if (history.state !== COVERED) setState({ opened: null });
}
