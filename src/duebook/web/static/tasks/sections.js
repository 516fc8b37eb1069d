// A live page of tasks, drawn as rows under headings or as columns.

import { html, usePaging } from "../components/basics.js";
import { t } from "../core/language.js";
import { refresh, useQuery } from "../core/queries.js";
import { listOf, set, state } from "../core/state.js";
import { useEffect, useLayoutEffect, useRef } from "../vendor/hooks.js";
import { isLingering } from "./actions.js";
import { isWaiting, row } from "./row.js";
import { idsOf, rowOf, shown, tasksOf } from "./selection.js";

const FIRST_PAGE = 60;

function among(ids) {
  const all = new Set(ids);
  return (id) => all.has(id);
}

/** Whether going from one page to the next would move or remove the row being typed in. */
function disturbs(old, page) {
  const [before, after] = [old, page].map((it) => idsOf(tasksOf(it.sections)));
  const order = (ids, others) => ids.filter(among(others)).join();
  return !after.includes(state.editing) || order(before, after) !== order(after, before);
}

/** A task that stays the same object is not drawn again. */
function keepingUnchanged(page, old) {
  const known = new Map(tasksOf(old?.sections ?? []).map((task) => [JSON.stringify(task), task]));
  for (const section of page.sections)
    section.tasks = section.tasks.map((task) => known.get(JSON.stringify(task)) ?? task);
  return page;
}

function receive(reply, old, { limit }) {
  const page = reply.sections
    ? reply
    : { sections: [{ name: "", tasks: reply.tasks }], more: reply.total > reply.tasks.length };
  return old && (isLingering() || (state.editing && disturbs(old, page)))
    ? old
    : keepingUnchanged({ ...page, limit }, old);
}

const isAdrift = () => document.activeElement === document.body;

/** Keep the focus on the cursor's row, and pass the cursor on when that row goes. */
function useCursor(ids) {
  const last = useRef([]);
  useLayoutEffect(() => {
    const isShown = among(ids);
    const place = last.current.indexOf(state.cursor);
    if (!state.selected.every(isShown)) set({ selected: state.selected.filter(isShown) });
    if (isShown(state.cursor)) {
      if (place < 0) rowOf(state.cursor).scrollIntoView({ block: "nearest" });
      // Not at once: the focus is also nowhere while it passes from one field to the next.
      if (isAdrift())
        setTimeout(() => isAdrift() && rowOf(state.cursor)?.focus({ preventScroll: true }));
    } else if (place >= 0) {
      if (state.opened) return; // commands still mean the task in the panel
      set({ cursor: last.current.slice(place).find(isShown) ?? ids.at(-1) ?? null });
    }
    last.current = ids;
  });
}

/** `{query, sections, isEmpty, more}` for a command that gives tasks. Steps are those of `list`. */
export function useSections(name, args, list = null) {
  const [limit, more] = usePaging(FIRST_PAGE);
  const query = useQuery(name, { ...args, limit }, { subject: "", receive });
  const sections = query.data?.sections ?? [];
  const tasks = tasksOf(sections);
  Object.assign(shown, { sections, list });
  // By then, newer sections may have taken over.
  useLayoutEffect(
    () => () => shown.sections === sections && Object.assign(shown, { sections: [], list: null }),
    [sections],
  );
  useEffect(() => (state.editing ? refresh : undefined), [state.editing]);
  useCursor(idsOf(tasks));
  const isFull = query.data?.more && query.data.limit === limit;
  return { query, sections, isEmpty: query.data && !tasks.length, more: isFull && more };
}

function rowsOf(sections, props) {
  const tasks = tasksOf(sections);
  const entry = tasks.find((task) => task.id === state.cursor) ?? tasks[0];
  return (section, place) =>
    section.tasks.map((task) => row(task, { tabbable: task === entry, ...props(task, place) }));
}

/** One flat list, so that a row keeps its element when it changes section. */
export function Rows({ sections, day, heading = () => null }) {
  // Where nothing waits, "ready" would be noise.
  const saysReady = shown.list !== null && tasksOf(sections).some(isWaiting);
  const rows = rowsOf(sections, (task, step) =>
    shown.list ? { step, saysReady } : { list: listOf(task.list_key), day },
  );
  const seen = new Map(); // two steps may have one name
  function keyOf(name) {
    seen.set(name, (seen.get(name) ?? 0) + 1);
    return `${seen.get(name)} ${name}`;
  }
  const headed = (section, place) => {
    const content = heading(section, place);
    const head = html`<div role="listitem" class="heading" key=${keyOf(section.name)}
      data-step=${shown.list ? place : null}>${content}</div>`;
    return [...(content ? [head] : []), ...rows(section, place)];
  };
  return html`<div role="list" class="rows">${sections.flatMap(headed)}</div>`;
}

export function Columns({ sections }) {
  const names = {
    waiting: t("Waiting"),
    ready: t("Ready"),
    claimed: t("In progress"),
    done: t("Done"),
  };
  const rows = rowsOf(sections, () => ({}));
  return html`<div class="columns">
    ${sections.map(
      (section) => html`<section key=${section.name} aria-label=${names[section.name]}
        data-column=${section.name === "waiting" ? null : section.name}>
        <h2>${names[section.name]} <span class="count">${section.total}</span></h2>
        <div role="list">${rows(section)}</div>
      </section>`,
    )}
  </div>`;
}
