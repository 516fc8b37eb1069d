// A list as a picture: its steps from left to right, and an arrow for each wait.

import { IconButton, Progress } from "../components/basics.js";
import { classes, html } from "../components/html.js";
import { EmptyState } from "../components/page.js";
import { QueryError } from "../components/problems.js";
import { defineCommands } from "../core/commands.js";
import { t } from "../core/language.js";
import { state } from "../core/state.js";
import { Capture } from "../tasks/capture.js";
import { FilterBar, NoMatch } from "../tasks/filter.js";
import { tabStop } from "../tasks/layouts.js";
import { currentFilter, isFiltered } from "../tasks/list-address.js";
import { taskRow } from "../tasks/row.js";
import { useSections } from "../tasks/sections.js";
import { focusRow, idsOf, moveCursor, setCursor, tasksOf } from "../tasks/selection.js";
import { useLayoutEffect, useMemo, useRef, useState } from "../vendor/hooks.js";
import { layOut } from "./layout.js";

const ZOOMS = [0.25, 0.4, 0.6, 0.8, 1];

/** The page on screen, for the keys. */
let shown = null;

/**
 * Add the layout to a reply, and sort its tasks as the arrow keys go: down each column in turn.
 * A change of state or title moves nothing, and costs no new layout.
 */
function arrange(reply, previous) {
  const steps = reply.sections.map((section) => idsOf(section.tasks));
  const shape = JSON.stringify([steps, reply.links]);
  const layout = previous?.shape === shape ? previous.layout : layOut(steps, reply.links);
  const inReadingOrder = (one, other) => {
    const [first, second] = [layout.boxes.get(one.id), layout.boxes.get(other.id)];
    return first.x - second.x || first.y - second.y;
  };
  for (const section of reply.sections) section.tasks.sort(inReadingOrder);
  return { ...reply, shape, layout };
}

/** Go along a link, backwards (-1) or forwards (1), or else to the nearest task on that side. */
function moveSideways(direction) {
  const { layout, links, chain } = shown;
  const from = layout.boxes.get(state.cursor);
  if (!from) return moveCursor(0);
  const [near, far] = direction < 0 ? ["target", "source"] : ["source", "target"];
  const linked = links.filter((link) => link[near] === state.cursor).map((link) => link[far]);
  const onThatSide = (id) => (layout.boxes.get(id).x - from.x) * direction > 0;
  const candidates = linked.length ? linked : [...layout.boxes.keys()].filter(onThatSide);
  const distance = (id) => {
    const { x, y } = layout.boxes.get(id);
    return Math.hypot(x - from.x, y - from.y);
  };
  const alongChain = chain.includes(state.cursor) && chain[chain.indexOf(state.cursor) + direction];
  const next = layout.boxes.has(alongChain)
    ? alongChain
    : candidates.toSorted((one, other) => distance(one) - distance(other))[0];
  if (!next) return;
  setCursor(next);
  focusRow(next);
}

const sidewaysCommand = (label, key, direction) => ({
  label,
  keys: [key],
  hidden: true,
  when: () => shown,
  run: () => moveSideways(direction),
});

defineCommands("selection", [
  sidewaysCommand(() => t("In the picture: what it waits for"), "ArrowLeft", -1),
  sidewaysCommand(() => t("In the picture: what waits for it"), "ArrowRight", 1),
]);

/** The links, and then the chain on top of them. Part of a chain may be only the order of steps. */
function arrowsOf({ links, chain, layout }) {
  const arrows = new Map(links.map((link) => [`${link.source} ${link.target}`, link]));
  for (const [index, target] of chain.entries()) {
    const source = chain[index - 1];
    if (!(layout.boxes.has(source) && layout.boxes.has(target))) continue;
    const link = arrows.get(`${source} ${target}`) ?? { source, target, isImplied: true };
    arrows.delete(`${source} ${target}`);
    arrows.set(`${source} ${target}`, { ...link, isInChain: true });
  }
  return [...arrows.values()].map((link) => ({
    ...link,
    path: layout.path(link.source, link.target),
  }));
}

function Arrows({ page }) {
  const arrows = useMemo(() => arrowsOf(page), [page.layout, page.chain.join()]);
  const arrow = ({ source, target, path, ...link }) => {
    const kinds = {
      subtask: link.is_subtask,
      implied: link.isImplied,
      "in-chain": link.isInChain,
      touched: [source, target].includes(state.cursor),
    };
    return html`<path key="${source} ${target}" class=${classes("arrow", kinds)} d=${path}
      data-source=${source} data-target=${target} />`;
  };
  const head = (id) =>
    html`<marker id=${id} viewBox="0 0 8 8" refX="8" refY="4" orient="auto"
      markerUnits="userSpaceOnUse" markerWidth="9" markerHeight="9"><path d="M0 0L8 4L0 8Z" /></marker>`;
  return html`<svg aria-hidden="true" width=${page.layout.width} height=${page.layout.height}>
    ${["head", "chain-head", "touched-head"].map(head)}${arrows.map(arrow)}
  </svg>`;
}

const placed = ({ x, y, width, height }) => ({
  left: `${x}px`,
  top: `${y}px`,
  width: `${width}px`,
  height: `${height}px`,
});

function Drawing({ page, zoom }) {
  const { layout, sections } = page;
  const tabbable = tabStop(sections);
  const chainPlaces = new Map(page.chain.map((id, index) => [id, index + 1]));
  const hasSteps = sections.some((section) => section.name);
  function band({ name, done, total }, index) {
    const { x, width } = layout.bands[index];
    const isBeforeNext = page.steps_in_order && index < sections.length - 1;
    return html`<div class=${classes("band", { "before-next": isBeforeNext })}
      style=${placed({ x, y: 0, width, height: layout.height })}>
      <header>
        <div>
          <h2 class="label">${name || t("No step")}</h2><${Progress} done=${done} total=${total} />
        </div>
      </header>
    </div>`;
  }
  const node = (task) =>
    html`<div key=${task.id} class="node" style=${placed(layout.boxes.get(task.id))}>
      ${taskRow(task, { isNode: true, tabbable: task === tabbable, chainPlace: chainPlaces.get(task.id) })}
    </div>`;
  const style = { width: `${layout.width}px`, height: `${layout.height}px`, zoom };
  return html`<div class="drawing" style=${style}>
    ${hasSteps && sections.map(band)}
    <${Arrows} page=${page} />
    <div role="list">${tasksOf(sections).map(node)}</div>
  </div>`;
}

function leftOutInWords({ done, open, links }) {
  const parts = [
    done > 0 && t("{n} completed task|{n} completed tasks", { n: done }),
    open > 0 && t("the last open task|the last {n} open tasks", { n: open }),
    links > 0 && t("{n} link|{n} links", { n: links }),
  ].filter(Boolean);
  return parts.length > 0 && t("Too many to draw. Left out: {what}.", { what: parts.join(", ") });
}

function Legend({ page }) {
  const { chain, layout } = page;
  const undrawn = chain.filter((id) => !layout.boxes.has(id)).length;
  const leftOut = leftOutInWords(page.left_out);
  return html`${
    chain.length > 0 &&
    html`<span class="key in-chain">
      ${t("Longest open chain: {n} tasks", { n: chain.length })}
      ${undrawn > 0 && ` · ${t("{n} not drawn", { n: undrawn })}`}
    </span>`
  }
    ${page.links.some((link) => link.is_subtask) && html`<span class="key subtask">${t("From a subtask to its parent")}</span>`}
    ${leftOut && html`<span class="left-out" role="status">${leftOut}</span>`}`;
}

/** Give `[zoom, zoomBy]`. What is in the middle of the scroller stays there. */
function useZoom(scroller) {
  const [level, setLevel] = useState(ZOOMS.length - 1);
  const middle = useRef(null);
  const zoom = ZOOMS[level];
  useLayoutEffect(() => {
    if (!middle.current) return;
    const { clientWidth, clientHeight } = scroller.current;
    const { x, y } = middle.current;
    scroller.current.scrollTo(x * zoom - clientWidth / 2, y * zoom - clientHeight / 2);
  }, [level]);
  function zoomBy(step) {
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = scroller.current;
    middle.current = {
      x: (scrollLeft + clientWidth / 2) / zoom,
      y: (scrollTop + clientHeight / 2) / zoom,
    };
    if (ZOOMS[level + step]) setLevel(level + step);
  }
  return [zoom, zoomBy];
}

/** A plan that is under way opens at its first open task, past the columns that are done. */
function useStartAtOpenWork(scroller, page) {
  const isDrawn = page !== null;
  useLayoutEffect(() => {
    const first = page && tasksOf(page.sections).find((task) => !task.done);
    if (!first) return;
    const { x, width } = page.layout.boxes.get(first.id);
    const { clientWidth } = scroller.current;
    if (x + 2 * width > clientWidth) scroller.current.scrollLeft = x - Math.min(x, clientWidth / 8);
  }, [isDrawn]);
}

export function Picture({ list }) {
  const args = { list: list.key, filter: currentFilter() };
  const { query, sections, isEmpty } = useSections("picture", args, { arrange });
  const scroller = useRef(null);
  const [zoom, zoomBy] = useZoom(scroller);
  const page = tasksOf(sections).length ? query.data : null;
  useStartAtOpenWork(scroller, page);
  useLayoutEffect(() => {
    shown = page;
    return () => {
      shown = null;
    };
  });
  const empty = isFiltered()
    ? html`<${NoMatch} />`
    : html`<${EmptyState} icon="workflow" title=${t("Nothing here yet")} />`;
  return html`<${Capture} listKey=${list.key} />
    <${FilterBar} />
    ${
      page &&
      html`<div class="legend">
        <${Legend} page=${page} />
        <span class="zoom">
          <${IconButton} icon="zoom-out" label=${t("Zoom out")} onClick=${() => zoomBy(-1)} />
          <${IconButton} icon="zoom-in" label=${t("Zoom in")} onClick=${() => zoomBy(1)} />
        </span>
      </div>`
    }
    <div class="scrollable page wide picture" ref=${scroller}>
      <${QueryError} query=${query} />
      ${page && html`<${Drawing} page=${page} zoom=${zoom} />`}
      ${isEmpty && empty}
    </div>`;
}
