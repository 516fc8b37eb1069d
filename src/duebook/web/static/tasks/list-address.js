// A list's layout and filter, which the address keeps, as in #/list/list:4/columns/tag=api.

import { go } from "../core/route.js";
import { state } from "../core/state.js";

const LAYOUTS = ["rows", "columns", "picture"];
export const FILTER_STATES = ["ready", "waiting", "claimed", "question", "review", "later", "done"];
/** As an assignee, it stands for the tasks that have none. */
export const NOBODY = "none";

export const currentLayout = () => (LAYOUTS.includes(state.route[2]) ? state.route[2] : "rows");

/** As the book takes it: `{tags, state, assignee, first}`, each only if it is set. */
export function currentFilter() {
  const parameters = new URLSearchParams(state.route[0] === "list" ? state.route[3] : "");
  const filter = {};
  if (parameters.has("tag")) filter.tags = parameters.getAll("tag");
  if (FILTER_STATES.includes(parameters.get("state"))) filter.state = parameters.get("state");
  for (const name of ["assignee", "first"]) {
    if (parameters.get(name)) filter[name] = parameters.get(name);
  }
  return filter;
}

export const isFiltered = () => Object.keys(currentFilter()).length > 0;

function show(layout, { tags = [], ...others }) {
  const pairs = [...tags.map((tag) => ["tag", tag]), ...Object.entries(others)];
  const parameters = String(new URLSearchParams(pairs.filter(([, value]) => value)));
  const key = state.route[1];
  if (parameters) go("list", key, layout, parameters);
  else if (layout === "rows") go("list", key);
  else go("list", key, layout);
}

export const showLayout = (layout) => show(layout, currentFilter());
export const showFilter = (filter) => show(currentLayout(), filter);
