// The three ways of laying out some days.

import { classes, Empty, html, usePaging } from "../components/basics.js";
import {
  addMinutes,
  clock,
  DAY,
  daysBetween,
  format,
  inFull,
  inWords,
  minutesBetween,
  today,
} from "../core/dates.js";
import { t } from "../core/language.js";
import { go } from "../core/route.js";
import { state } from "../core/state.js";
import { useLayoutEffect, useRef } from "../vendor/hooks.js";
import { newEvent } from "./editor.js";
import { Entry, entriesOn, keyOf, Line, SLOT } from "./entry.js";

const IN_A_CELL = 4;
const FIRST_HOUR_SHOWN = 7.5;

const createHere = ({ target }) => target.dataset.at && newEvent(target.dataset.at);
const showDay = (day) => go("agenda", "upcoming", day);

const DayNumber = ({ day }) =>
  html`<button class=${classes("number", { today: day === today() })} aria-label=${inFull(day)}
    tabindex="-1" onClick=${() => showDay(day)}>${Number(day.slice(8))}</button>`;

function Cell({ day, entries, outside, children }) {
  const shown = entries.length > IN_A_CELL ? entries.slice(0, IN_A_CELL - 1) : entries;
  const n = entries.length - shown.length;
  return html`<div class=${classes("cell", { outside })} data-at=${day} onClick=${createHere}>
    ${children}
    ${shown.map((entry) => html`<${Entry} key=${keyOf(entry)} entry=${entry} />`)}
    ${n > 0 && html`<button class="more" onClick=${() => showDay(day)}>${t("and {n} more", { n })}</button>`}
  </div>`;
}

export function Month({ days, entries, anchor }) {
  const weekday = (day) => html`<span class="weekday">${format(day, { weekday: "short" })}</span>`;
  return html`<div class="month scrolls" tabindex="0">
    ${days.slice(0, 7).map(weekday)}
    ${days.map(
      (day) => html`<${Cell} key=${day} day=${day} entries=${entriesOn(entries, day)}
        outside=${day.slice(0, 7) !== anchor.slice(0, 7)}><${DayNumber} day=${day} /><//>`,
    )}
  </div>`;
}

/** Each entry's minutes in a day, and its lane among those that it overlaps. */
function inLanes(entries, day) {
  let lanes = [];
  return entries.map((entry) => {
    const from = Math.max(0, minutesBetween(day, entry.start));
    const to = Math.min(DAY, Math.max(from + SLOT, minutesBetween(day, entry.end ?? entry.start)));
    if (lanes.every((busyUntil) => busyUntil <= from)) lanes = [];
    const free = lanes.findIndex((busyUntil) => busyUntil <= from);
    const lane = free < 0 ? lanes.length : free;
    lanes[lane] = to;
    return { entry, from, to, lane, lanes };
  });
}

const share = (part, whole) => `${(100 * part) / whole}%`;
const everyMinutes = (day, step) =>
  Array.from({ length: DAY / step }, (_, n) => addMinutes(day, n * step));

function Hours({ day, entries }) {
  const block = ({ entry, from, to, lane, lanes }) => {
    const style = {
      top: share(from, DAY),
      height: share(to - from, DAY),
      left: share(lane, lanes.length),
      width: share(1, lanes.length),
    };
    return html`<${Entry} key=${keyOf(entry)} entry=${entry} style=${style}>
      ${entry.kind === "event" && html`<span class="handle" />`}
    <//>`;
  };
  const now = { top: share(minutesBetween(day, state.locale.now), DAY) };
  return html`<div class="hours" onClick=${createHere}>
    ${everyMinutes(day, SLOT).map((at) => html`<div class="slot" data-at=${at} />`)}
    ${day === today() && html`<div class="present" style=${now} />`}
    ${inLanes(entries, day).map(block)}
  </div>`;
}

export function Week({ days, entries }) {
  const grid = useRef(null);
  useLayoutEffect(() => {
    grid.current.scrollTop = (grid.current.scrollHeight * FIRST_HOUR_SHOWN) / 24;
  }, []);
  const [whole, timed] = [true, false].map((kind) => entries.filter((it) => it.all_day === kind));
  return html`<div class="week days">
      <span />
      ${days.map(
        (day) => html`<${Cell} key=${day} day=${day} entries=${entriesOn(whole, day)}>
          <span class="weekday">${format(day, { weekday: "short" })}<${DayNumber} day=${day} /></span>
        <//>`,
      )}
    </div>
    <div class="week scrolls" tabindex="0" ref=${grid}>
      <div class="ruler">${everyMinutes(days[0], 60).map((at) => html`<span>${clock(at)}</span>`)}</div>
      ${days.map((day) => html`<${Hours} key=${day} day=${day} entries=${entriesOn(timed, day)} />`)}
    </div>`;
}

export function Upcoming({ days, entries, loaded }) {
  const [limit, more] = usePaging(200);
  const section = (day) => {
    const found = entriesOn(entries.slice(0, limit), day);
    const isNear = Math.abs(daysBetween(today(), day)) <= 1;
    return (
      found.length > 0 &&
      html`<section key=${day} data-at=${day}>
        <div class="heading"><h2>${inWords(day)}</h2><span class="hint">${isNear && inFull(day)}</span></div>
        ${found.map((entry) => html`<${Line} key=${keyOf(entry)} entry=${entry} />`)}
      </section>`
    );
  };
  return html`<div class="scrolls page lines">
    ${days.map(section)} ${entries.length > limit && more}
    ${
      loaded &&
      !entries.length &&
      html`<${Empty} icon="calendar" title=${t("Nothing is planned")}>
        <p>${t("Add an event, or ask an agent to put one in the agenda.")}</p>
      <//>`
    }
  </div>`;
}
