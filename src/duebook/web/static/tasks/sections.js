// The live query behind a view of tasks: its paging, and when a newer page has to wait.

import { usePaging } from "../components/paging.js";
import { refresh, useQuery } from "../core/queries.js";
import { state } from "../core/state.js";
import { useEffect, useLayoutEffect } from "../vendor/hooks.js";
import { useCursor } from "./cursor.js";
import { holdsPageBack } from "./linger.js";
import { idsOf, onScreen, rowElement, tasksOf } from "./selection.js";

const FIRST_PAGE = 60;
/** A wanted task is not looked for further down than this. */
const DEEPEST_PAGE = 1920;

let pagesReceived = 0;

const sectionOf = (page, id) => page.sections.find(({ tasks }) => idsOf(tasks).includes(id))?.name;

/** Whether showing the new page would move or remove the row that is being edited. */
function wouldMoveEditedRow(previous, page) {
  if (!state.editing) return false;
  const before = new Set(idsOf(tasksOf(previous.sections)));
  const after = new Set(idsOf(tasksOf(page.sections)));
  const orderBefore = [...before].filter((id) => after.has(id)).join();
  const orderAfter = [...after].filter((id) => before.has(id)).join();
  const changesSection = sectionOf(previous, state.editing) !== sectionOf(page, state.editing);
  return changesSection || orderBefore !== orderAfter;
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

function receive(reply, previous, args) {
  pagesReceived += 1;
  const page = { ...asPage(reply), args, number: pagesReceived };
  if (!previous) return page;
  const isAskedAgain = JSON.stringify(args) === JSON.stringify(previous.args);
  if ((isAskedAgain && holdsPageBack()) || wouldMoveEditedRow(previous, page)) return previous;
  reuseUnchangedTasks(page, previous);
  return page;
}

/** Record the sections as those on screen, for the commands that act on them. */
function useAsShown(sections, list, wholeView) {
  Object.assign(onScreen, { sections, list, wholeView });
  function clear() {
    // Newer sections may have replaced these already.
    if (onScreen.sections !== sections) return;
    Object.assign(onScreen, { sections: [], list: null, wholeView: null });
  }
  useLayoutEffect(() => clear, [sections]);
}

/** Scroll to the wanted task's row. `loadMore` is given while there is a further page to try. */
function useWantedRow(loadMore) {
  useLayoutEffect(() => {
    const id = onScreen.wanted?.id;
    if (!id) return;
    if (id === state.opened && !rowElement(id)) {
      loadMore?.();
    } else {
      rowElement(state.opened)?.scrollIntoView({ block: "center" });
      onScreen.wanted = null;
    }
  });
}

/** A task's start comes without any write, so nothing else would tell the page. */
function useRefreshAtNextStart(page) {
  const seconds = page?.seconds_to_next_start;
  useEffect(() => {
    if (!seconds) return;
    const timer = setTimeout(refresh, seconds * 1000);
    return () => clearTimeout(timer);
  }, [page?.number]);
}

/**
 * Give `{query, sections, isEmpty, showMore}` for a command that lists tasks. The options:
 *
 * - `list`: the list, if the sections are its steps and their rows can be reordered.
 * - `firstPage`: how many tasks to load at first.
 * - `arrange(reply, previous)`: for a command that is not paged, what to show for its reply.
 */
export function useSections(name, args = {}, { list = null, arrange, firstPage } = {}) {
  const [limit, showMore, loadMore] = usePaging(firstPage ?? FIRST_PAGE);
  const query = useQuery(name, arrange ? args : { ...args, limit }, {
    keepPrevious: true,
    // Under a new filter, no key may act on the rows of the old one.
    key: JSON.stringify(args.filter),
    receive: (reply, previous, asked) =>
      receive(arrange?.(reply, previous) ?? reply, previous, asked),
  });
  const page = query.data;
  // The rows of a removed list stay only while one of them is being edited.
  const isGone = query.error?.code === "LIST_NOT_FOUND" && !state.editing;
  const sections = (!isGone && page?.sections) || [];
  const tasks = tasksOf(sections);
  useAsShown(sections, list, page?.more ? { view: name, query: page.args } : null);
  // When an edit ends, load whatever was held back during it.
  useEffect(() => (state.editing ? refresh : undefined), [state.editing]);
  useRefreshAtNextStart(page);
  useCursor(tasks, page?.number);
  const hasMore = !isGone && page?.more && page.args.limit === limit;
  useWantedRow(hasMore && limit < DEEPEST_PAGE ? loadMore : null);
  return { query, sections, isEmpty: page && !tasks.length, showMore: hasMore && showMore };
}
