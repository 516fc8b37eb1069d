// The inbox's items. Each keeps its place, also once it is dealt with, so that none moves.

import { usePaging } from "../components/paging.js";
import { useQuery } from "../core/queries.js";
import { redraw } from "../core/state.js";
import { needOf, verdicts, versionOf } from "../tasks/verdicts.js";
import { useLayoutEffect, useRef } from "../vendor/hooks.js";
import { hasUnsentReply } from "./reply-box.js";

export const FIRST_PAGE = 100;

/** The live `{needing, more}`: the tasks that need the person, and whether there are others. */
export const useInboxQuery = (limit) =>
  useQuery(
    "inbox",
    { limit },
    {
      keepPrevious: true,
      receive: ({ tasks, total }) => ({ needing: tasks, more: total > tasks.length }),
    },
  );

/** The items shown so far, brought up to date, and then the new ones. */
function merged(shown, tasks) {
  const items = new Map(shown.map((item) => [item.version, { ...item, isOver: true }]));
  const wereOver = new Set(shown.filter((item) => item.isOver).map((item) => item.version));
  for (const task of tasks) {
    const version = versionOf(task);
    if (wereOver.has(version)) verdicts.delete(version); // it was undone
    items.set(version, { version, task, isOver: false });
  }
  return [...items.values()];
}

export const isClearable = ({ task, isOver }) => isOver && !hasUnsentReply(task, needOf(task));

/**
 * Give `{query, items, clear, showMore}`. An item is `{version, task, isOver}`: a question that has
 * changed is over, and comes again as a new item. `clear()` takes away those that are over.
 */
export function useItems() {
  const [limit, showMore] = usePaging(FIRST_PAGE);
  const query = useInboxQuery(limit);
  const items = useRef([]);
  items.current = merged(items.current, query.data?.needing ?? []);

  function clear() {
    items.current = items.current.filter((item) => !isClearable(item));
    redraw();
  }

  useLayoutEffect(() => {
    const clearUnseen = () => document.hidden && clear();
    document.addEventListener("visibilitychange", clearUnseen);
    return () => {
      document.removeEventListener("visibilitychange", clearUnseen);
      verdicts.clear();
    };
  }, []);
  return { query, items: items.current, clear, showMore: query.data?.more && showMore };
}
