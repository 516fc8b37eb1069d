// Where a picture's tasks and links go. Each step is a band of columns, from left to right, and
// dagre orders the tasks within the columns.

import { Graph, layout } from "../vendor/dagre.js";

const NODE = { width: 216, height: 74 };
const COLUMN_GAP = 48;
const ROW_GAP = 12;
/** How far a slot may drop to stand level with what leads to it. */
const LEVELLING_ROOM = 2 * (NODE.height + ROW_GAP);
const BAND_PADDING = 14;
const BAND_GAP = 20;
const HEADING_HEIGHT = 46;
/** Tasks with no link stand in a grid, which gains a column for each this many, up to the limit. */
const LOOSE_PER_COLUMN = 8;
const LOOSE_COLUMNS = 4;
/** dagre's time grows with the columns that links cross. Past this many, links are drawn direct. */
const CROSSINGS_ROUTED = 700;

const largest = (numbers) => numbers.reduce((most, number) => Math.max(most, number), 0);

/** For each of a step's tasks, how many of the step's tasks lead up to it. */
function depthsIn(ids, sourcesOf) {
  const members = new Set(ids);
  const depths = new Map();
  function depthOf(id) {
    if (depths.has(id)) return depths.get(id);
    depths.set(id, 0); // completed tasks may form a loop
    const sources = (sourcesOf.get(id) ?? []).filter(({ source }) => members.has(source));
    depths.set(id, largest(sources.map(({ source }) => depthOf(source) + 1)));
    return depths.get(id);
  }
  ids.forEach(depthOf);
  return depths;
}

/** Give the bands, the left edge of each column, and the column of each task that has a link. */
function intoColumns(steps, links) {
  const sourcesOf = Map.groupBy(links, ({ target }) => target);
  const linked = new Set(links.flatMap(({ source, target }) => [source, target]));
  const columnOf = new Map();
  const lefts = [];
  const bands = [];
  let x = 0;
  for (const ids of steps) {
    const loose = ids.filter((id) => !linked.has(id));
    const depths = depthsIn(ids, sourcesOf);
    const gridColumns = Math.min(LOOSE_COLUMNS, Math.ceil(loose.length / LOOSE_PER_COLUMN));
    const count = Math.max(largest([...depths.values()]) + 1, gridColumns);
    const first = lefts.length;
    for (const id of ids.filter((each) => linked.has(each))) {
      columnOf.set(id, first + depths.get(id));
    }
    for (let index = 0; index < count; index += 1) {
      lefts.push(x + BAND_PADDING + index * (NODE.width + COLUMN_GAP));
    }
    const width = lefts.at(-1) + NODE.width + BAND_PADDING - x;
    bands.push({ x, width, first, count, loose });
    x += width + BAND_GAP;
  }
  return { bands, lefts, columnOf };
}

/** The links that are led around the tasks in their way: those that go forwards, shortest first. */
function linksToRoute(links, columnOf) {
  const crossed = ({ source, target }) => columnOf.get(target) - columnOf.get(source) - 1;
  const forwards = links.filter((link) => crossed(link) >= 0);
  const routed = new Set();
  let crossings = 0;
  for (const link of forwards.toSorted((one, other) => crossed(one) - crossed(other))) {
    crossings += crossed(link);
    if (crossings > CROSSINGS_ROUTED) break;
    routed.add(link);
  }
  return links.filter((link) => routed.has(link));
}

/** dagre may give the plan upside down, which crosses as few links. Give -1 if it has, else 1. */
function upright(graph, columnOf) {
  let agreement = 0;
  for (const column of Map.groupBy(columnOf.keys(), (id) => columnOf.get(id)).values()) {
    const heights = column.map((id) => graph.node(id).y);
    for (const [index, y] of heights.slice(1).entries()) agreement += Math.sign(y - heights[index]);
  }
  return agreement < 0 ? -1 : 1;
}

/**
 * Give `{slots, passes}`. A slot is `{column, order, height, before}`: the room of a task, which
 * also has its `id`, or of a link that crosses a column. `before` holds the slots that lead to it.
 * `passes` has each link's own slots.
 */
function orderedSlots(columnOf, links) {
  // dagre leaves every other rank for the labels of links, and adds a root of its own.
  function ranker(ranked) {
    for (const id of ranked.nodes()) {
      ranked.node(id).rank = columnOf.has(id) ? 2 * columnOf.get(id) + 1 : 0;
    }
  }
  const graph = new Graph().setGraph({ rankdir: "LR", ranker });
  for (const id of columnOf.keys()) graph.setNode(id, { ...NODE });
  for (const { source, target } of links) graph.setEdge(source, target, {});
  if (columnOf.size) layout(graph);

  const direction = upright(graph, columnOf);
  const orderAt = ({ y }) => direction * y;
  const ofTask = new Map();
  for (const [id, column] of columnOf) {
    ofTask.set(id, { id, column, order: orderAt(graph.node(id)), height: NODE.height, before: [] });
  }
  const passes = new Map();
  for (const { source, target } of links) {
    const { points } = graph.edge(source, target);
    const trail = [ofTask.get(source)];
    for (let index = 2; index < points.length - 1; index += 2) {
      const last = trail.at(-1);
      const order = orderAt(points[index]);
      trail.push({ column: last.column + 1, order, height: 0, before: [last] });
    }
    ofTask.get(target).before.push(trail.at(-1));
    passes.set(`${source} ${target}`, trail.slice(1));
  }
  return { slots: [...ofTask.values(), ...[...passes.values()].flat()], passes };
}

/**
 * Give each slot its `middle`, and each column's floor, where its free room begins. Only dagre's
 * order is kept: its own positions drift so far apart in a large plan that a screen may show nothing.
 */
function stack(slots, columnCount) {
  const floors = Array(columnCount).fill(HEADING_HEIGHT);
  const inOrder = slots.toSorted(
    (one, other) => one.column - other.column || one.order - other.order,
  );
  for (const slot of inOrder) {
    const highest = floors[slot.column] + slot.height / 2;
    const level = slot.before.reduce((sum, { middle }) => sum + middle / slot.before.length, 0);
    slot.middle = Math.min(Math.max(level, highest), highest + LEVELLING_ROOM);
    floors[slot.column] = slot.middle + slot.height / 2 + ROW_GAP;
  }
  return floors;
}

/** An SVG path from one box to another, level across each of the columns that it passes. */
function pathBetween(from, to, passes) {
  const stops = [...passes, { x: to.x, y: to.y + NODE.height / 2, isEnd: true }];
  let [x, y] = [from.x + NODE.width, from.y + NODE.height / 2];
  const parts = [`M${x} ${y}`];
  for (const stop of stops) {
    const bend = Math.max(COLUMN_GAP, Math.abs(stop.x - x) / 2) * 0.6;
    parts.push(`C${x + bend} ${y} ${stop.x - bend} ${stop.y} ${stop.x} ${stop.y}`);
    [x, y] = [stop.x + NODE.width, stop.y];
    if (!stop.isEnd) parts.push(`H${x}`);
  }
  return parts.join("");
}

/**
 * Lay out `steps`, each a list of task ids, and `links`, each `{source, target}`.
 * It gives the size, the `bands`, a box for each task, and `path(source, target)`.
 */
export function layOut(steps, links) {
  const { bands, lefts, columnOf } = intoColumns(steps, links);
  const { slots, passes } = orderedSlots(columnOf, linksToRoute(links, columnOf));
  const floors = stack(slots, lefts.length);
  const boxes = new Map();
  const place = (id, column, y) => boxes.set(id, { x: lefts[column], y, ...NODE });
  for (const { id, column, middle } of slots) {
    if (id) place(id, column, middle - NODE.height / 2);
  }
  for (const { first, count, loose } of bands) {
    const top = largest(floors.slice(first, first + count));
    const rows = Math.ceil(loose.length / count);
    for (const [index, id] of loose.entries()) {
      place(id, first + Math.floor(index / rows), top + (index % rows) * (NODE.height + ROW_GAP));
    }
    floors[first] = top + rows * (NODE.height + ROW_GAP);
  }
  function path(source, target) {
    const crossed = passes.get(`${source} ${target}`) ?? [];
    const stops = crossed.map(({ column, middle }) => ({ x: lefts[column], y: middle }));
    return pathBetween(boxes.get(source), boxes.get(target), stops);
  }
  return {
    width: largest(bands.map(({ x, width }) => x + width)),
    height: largest(floors),
    bands,
    boxes,
    path,
  };
}
