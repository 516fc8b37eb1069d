// Keeping the cursor, the focus and the selection as rows come and go.

import { shortened, t } from "../core/language.js";
import { setState, state } from "../core/state.js";
import { showToast } from "../core/toasts.js";
import { hasLostBox } from "../core/typing.js";
import { useLayoutEffect, useRef } from "../vendor/hooks.js";
import { idsInWholeView, idsOf, onScreen, rowElement } from "./selection.js";

/** The ids of the tasks that the person's own writes may take out of the view. */
const sentAway = new Set();

/** If the cursor is on one of these tasks when it leaves the view, it passes to the next. */
export function expectToLeave(tasks) {
  for (const task of tasks) sentAway.add(task.id);
}

const nothingHasFocus = () => document.activeElement === document.body && !hasLostBox();

function refocusCursorRow() {
  if (!nothingHasFocus()) return;
  // Nothing has the focus while it passes from one field to the next, so check again after that.
  setTimeout(() => {
    if (nothingHasFocus()) rowElement(state.cursor)?.focus({ preventScroll: true });
  });
}

/** If someone else took the row away, the next key must not fall on a task that was not meant. */
function leaveRow(task, nextId) {
  onScreen.resumeAt = nextId;
  if (state.opened) return; // commands still act on the task in the panel
  if (sentAway.has(task.id)) return setState({ cursor: nextId });
  setState({ cursor: null });
  if (nothingHasFocus() && !state.toast) {
    showToast(t("“{text}” has left this view.", { text: shortened(task.text) }));
  }
}

function deselect(ids) {
  const gone = new Set(ids);
  if (gone.size) setState({ selected: state.selected.filter((id) => !gone.has(id)) });
}

/** Deselect the tasks that have left the view. Of those not loaded, only the book can tell. */
async function pruneSelection(shownIds) {
  const unseen = state.selected.filter((id) => !shownIds.has(id));
  if (!(unseen.length && onScreen.wholeView)) return deselect(unseen);
  const inView = new Set(await idsInWholeView().catch(() => unseen));
  deselect(unseen.filter((id) => !inView.has(id)));
}

/** `pageNumber` changes with each reply that is shown. */
export function useCursor(tasks, pageNumber) {
  const previousTasks = useRef([]);
  const ids = idsOf(tasks);
  const shownIds = new Set(ids);
  useLayoutEffect(() => {
    const previousIds = idsOf(previousTasks.current);
    const previousIndex = previousIds.indexOf(state.cursor);
    if (shownIds.has(state.cursor)) {
      if (previousIndex < 0) rowElement(state.cursor).scrollIntoView({ block: "nearest" });
      refocusCursorRow();
    } else if (previousIndex >= 0) {
      const next = previousIds.slice(previousIndex).find((id) => shownIds.has(id));
      leaveRow(previousTasks.current[previousIndex], next ?? ids.at(-1) ?? null);
    }
    if (state.selected.length && !onScreen.wholeView) pruneSelection(shownIds);
    previousTasks.current = tasks;
  });
  useLayoutEffect(() => {
    sentAway.clear();
    if (onScreen.wholeView) pruneSelection(shownIds);
  }, [pageNumber]);
}
