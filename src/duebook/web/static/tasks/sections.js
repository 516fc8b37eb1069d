// The live query behind a view of tasks: its paging, and keeping the cursor as rows come and go.

import { usePaging } from "../components/paging.js";
import { refresh, useQuery } from "../core/queries.js";
import { setState, state } from "../core/state.js";
import { useEffect, useLayoutEffect, useRef } from "../vendor/hooks.js";
import { isLingering } from "./linger.js";
import { idsOf, onScreen, rowElement, tasksOf } from "./selection.js";

const FIRST_PAGE = 60;

/** Whether showing the new page would move or remove the row that is being edited. */
function wouldMoveEditedRow(previous, page) {
  if (!state.editing) return false;
  const before = new Set(idsOf(tasksOf(previous.sections)));
  const after = new Set(idsOf(tasksOf(page.sections)));
  const orderBefore = [...before].filter((id) => after.has(id)).join();
  const orderAfter = [...after].filter((id) => before.has(id)).join();
  return !after.has(state.editing) || orderBefore !== orderAfter;
}

/** Reuse the objects of unchanged tasks, so that their rows are not drawn again. */
function reuseUnchangedTasks(page, previous) {
  const known = new Map(tasksOf(previous.sections).map((task) => [JSON.stringify(task), task]));
  for (const section of page.sections) {
    section.tasks = section.tasks.map((task) => known.get(JSON.stringify(task)) ?? task);
  }
}

/** A search gives plain tasks, which become one section with no name. */
function asPage(reply) {
  if (reply.sections) return reply;
  return { sections: [{ name: "", tasks: reply.tasks }], more: reply.total > reply.tasks.length };
}

function receive(reply, previous, { limit }) {
  const page = { ...asPage(reply), limit };
  if (!previous) return page;
  if (isLingering() || wouldMoveEditedRow(previous, page)) return previous;
  reuseUnchangedTasks(page, previous);
  return page;
}

const nothingHasFocus = () => document.activeElement === document.body;

function refocusCursorRow() {
  if (!nothingHasFocus()) return;
  // Nothing has the focus while it passes from one field to the next, so check again after that.
  setTimeout(() => {
    if (nothingHasFocus()) rowElement(state.cursor)?.focus({ preventScroll: true });
  });
}

/** Keep the focus on the cursor's row. If that row disappears, move the cursor to the next. */
function useCursor(ids) {
  const previousIds = useRef([]);
  useLayoutEffect(() => {
    const shownIds = new Set(ids);
    const isShown = (id) => shownIds.has(id);
    const previousIndex = previousIds.current.indexOf(state.cursor);
    if (!state.selected.every(isShown)) setState({ selected: state.selected.filter(isShown) });
    if (isShown(state.cursor)) {
      if (previousIndex < 0) rowElement(state.cursor).scrollIntoView({ block: "nearest" });
      refocusCursorRow();
    } else if (previousIndex >= 0) {
      if (state.opened) return; // commands still act on the task in the panel
      const next = previousIds.current.slice(previousIndex).find(isShown);
      setState({ cursor: next ?? ids.at(-1) ?? null });
    }
    previousIds.current = ids;
  });
}

/** Record the sections as those on screen, for the commands that act on them. */
function useAsShown(sections, list) {
  Object.assign(onScreen, { sections, list });
  function clear() {
    // Newer sections may have replaced these already.
    if (onScreen.sections === sections) Object.assign(onScreen, { sections: [], list: null });
  }
  useLayoutEffect(() => clear, [sections]);
}

/**
 * Give `{query, sections, isEmpty, showMore}` for a command that lists tasks.
 * Pass `list` if the sections are that list's steps.
 */
export function useSections(name, args, list = null) {
  const [limit, showMore] = usePaging(FIRST_PAGE);
  const query = useQuery(name, { ...args, limit }, { keepPrevious: true, receive });
  const sections = query.data?.sections ?? [];
  const tasks = tasksOf(sections);
  useAsShown(sections, list);
  // When an edit ends, load whatever was held back during it.
  useEffect(() => (state.editing ? refresh : undefined), [state.editing]);
  useCursor(idsOf(tasks));
  const hasMore = query.data?.more && query.data.limit === limit;
  return { query, sections, isEmpty: query.data && !tasks.length, showMore: hasMore && showMore };
}
