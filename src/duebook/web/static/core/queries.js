// What is on screen is a set of queries, which are all asked again whenever the book changes.

import { useLayoutEffect, useMemo } from "../vendor/hooks.js";
import { AWAY, call } from "./server.js";
import { set } from "./state.js";

const queries = new Set();
let writesBegun = 0;
let writesEnded = 0;

/**
 * The live `{data, error}` of a read command.
 *
 * While `subject` stays the same, the old data is kept until the new arrives. `receive(reply,
 * old, args)` gives the data to show for a reply.
 */
export function useQuery(name, args = {}, options = {}) {
  const asked = JSON.stringify(args);
  const query = useMemo(() => ({ name }), [name, options.subject ?? asked]);
  Object.assign(query, { args, receive: options.receive ?? ((reply) => reply) });
  useLayoutEffect(() => {
    queries.add(query);
    load(query);
    return () => queries.delete(query);
  }, [query, asked]);
  return query;
}

async function load(query) {
  query.stale = true;
  if (query.loading) return;
  query.loading = true;
  while (query.stale) {
    query.stale = false;
    const ended = writesEnded;
    try {
      const { args } = query;
      const reply = await call(query.name, args);
      // A reply from before a write would take back what the person has just done.
      if (!query.data || writesBegun === ended) {
        query.data = query.confirmed = query.receive(reply, query.data, args);
      }
      query.error = null;
    } catch (error) {
      if (error.code !== AWAY) query.error = error;
    }
    set();
  }
  query.loading = false;
}

export function refresh() {
  if (writesBegun === writesEnded) queries.forEach(load);
}

/** Show what `guess(data)` makes of each query's data, until `writing` tells whether it held. */
export async function whileWriting(writing, guess) {
  writesBegun += 1;
  for (const query of queries) query.data &&= guess?.(query.data) ?? query.data;
  set();
  const outcome = await writing;
  if (outcome.refusal) for (const query of queries) query.data = query.confirmed;
  writesEnded += 1;
  refresh();
  set();
  return outcome;
}
