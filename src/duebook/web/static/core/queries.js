// Live queries: all those on screen are sent again whenever the book changes.

import { useLayoutEffect, useMemo } from "../vendor/hooks.js";
import { call, RETRY_DELAY_MS, UNREACHABLE } from "./server.js";
import { drawn, redraw, state } from "./state.js";

const queries = new Set();
let writesBegun = 0;
let writesEnded = 0;

/**
 * The live `{data, error}` of a read command.
 *
 * When `args` change the data is cleared, unless `keepPrevious` is set: then it stays until the
 * reply, as long as `key` is the same. `receive(reply, previous, args)` gives the data to show.
 * For a costly query: with `once` it is not sent again when the book changes, and with `restMs`
 * no more often than that.
 * `await untilCurrent(query)` waits until the data on screen is that of the latest `args`.
 */
export function useQuery(name, args = {}, options = {}) {
  const { keepPrevious, key, once, restMs, receive = (reply) => reply } = options;
  const argsKey = JSON.stringify(args);
  const query = useMemo(() => ({ name }), [name, keepPrevious ? key : argsKey]);
  Object.assign(query, { args, once, restMs, receive });
  useLayoutEffect(() => {
    queries.add(query);
    load(query);
    return () => queries.delete(query);
  }, [query, argsKey]);
  return query;
}

const isCurrent = (query) => JSON.stringify(query.answeredArgs) === JSON.stringify(query.args);

/** Send a query. If it is already on its way, it is sent once more after the reply. */
function load(query) {
  query.stale = true;
  query.loading ??= loadUntilFresh(query);
}

/** While the server is away there is no need: its return refreshes everything. */
function loadAgain(query) {
  if (queries.has(query) && !state.offline) load(query);
}

async function loadUntilFresh(query) {
  while (query.stale) {
    query.stale = false;
    const writesEndedBefore = writesEnded;
    try {
      const { args } = query;
      const reply = await call(query.name, args);
      // A reply from before a write would overwrite that write's optimistic update.
      if (!query.data || writesBegun === writesEndedBefore) {
        query.data = query.receive(reply, query.data, args);
        query.confirmed = query.data;
        query.answeredArgs = args;
      }
      query.error = null;
    } catch (error) {
      if (error.code === UNREACHABLE) setTimeout(() => loadAgain(query), RETRY_DELAY_MS);
      else query.error = error;
    }
    redraw();
  }
  query.loading = null;
}

/** Wait until the reply to a query's latest arguments is drawn. Give false if there was none. */
export async function untilCurrent(query) {
  await drawn();
  if (!isCurrent(query)) await query.loading;
  await drawn();
  return isCurrent(query);
}

/** Send a query and let it rest. If it is asked for meanwhile, it is sent again after that. */
function loadAndRest(query) {
  load(query);
  query.rest = { isWanted: false };
  setTimeout(() => {
    const { isWanted } = query.rest;
    query.rest = null;
    if (isWanted && queries.has(query)) loadAndRest(query);
  }, query.restMs);
}

function refreshOne(query) {
  if (query.once && query.data) return;
  if (query.rest) query.rest.isWanted = true;
  else if (query.restMs) loadAndRest(query);
  else load(query);
}

export function refresh() {
  if (writesBegun === writesEnded) queries.forEach(refreshOne);
}

/**
 * Apply an optimistic update to every query while a write is pending, and roll it back if the write
 * is refused. `optimistic(data)` gives the new data, or nothing for a query that it leaves alone.
 */
export async function withOptimisticUpdate(pendingWrite, optimistic) {
  writesBegun += 1;
  for (const query of queries) {
    if (optimistic && query.data) query.data = optimistic(query.data) ?? query.data;
  }
  redraw();
  const outcome = await pendingWrite;
  if (outcome.refusal) {
    for (const query of queries) query.data = query.confirmed;
  }
  writesEnded += 1;
  refresh();
  redraw();
  return outcome;
}
