// The agenda's layouts: a month, a week, and a list of upcoming days.

import { classes, html } from "../components/html.js";
import { EmptyState } from "../components/page.js";
import { usePaging } from "../components/paging.js";
import {
  addMinutes,
  dayOf,
  daysBetween,
  formatDate,
  formatTime,
  fullDate,
  MINUTES_PER_DAY,
  minutesBetween,
  relativeDate,
  today,
} from "../core/dates.js";
import { t } from "../core/language.js";
import { state } from "../core/state.js";
import { useLayoutEffect, useRef } from "../vendor/hooks.js";
import { createEventAtClick, DayNumber, DayRow } from "./day-row.js";
import { entriesOn, entryKey, fillsDays, hoursOn, lastDay, SLOT_MINUTES } from "./entries.js";
import { Entry, EntryLine } from "./entry.js";

const FIRST_HOUR_SHOWN = 7.5;

export function Month({ days, entries, anchor }) {
  const weekday = (day) =>
    html`<span class="weekday">${formatDate(day, { weekday: "short" })}</span>`;
  const cellProps = (day) => ({
    class: classes("cell", { "other-month": day.slice(0, 7) !== anchor.slice(0, 7) }),
  });
  const week = (_, index) =>
    html`<${DayRow} key=${days[7 * index]} days=${days.slice(7 * index, 7 * index + 7)} entries=${entries}
      heading=${(day) => html`<${DayNumber} day=${day} />`} cellProps=${cellProps} />`;
  return html`<div class="month scrollable" tabindex="0">
    ${days.slice(0, 7).map(weekday)} ${Array.from({ length: days.length / 7 }, week)}
  </div>`;
}

/**
 * Put entries that overlap side by side, in lanes. `from` and `to` are minutes since midnight.
 * Entries that overlap share one `lanes` array, which holds the minute at which each lane is free.
 */
function inLanes(entries, day) {
  let lanes = [];
  return entries.map((entry) => {
    const from = Math.max(0, minutesBetween(day, entry.start));
    const to = Math.min(
      MINUTES_PER_DAY,
      Math.max(from + SLOT_MINUTES, minutesBetween(day, entry.end ?? entry.start)),
    );
    if (lanes.every((busyUntil) => busyUntil <= from)) lanes = [];
    const free = lanes.findIndex((busyUntil) => busyUntil <= from);
    const lane = free < 0 ? lanes.length : free;
    lanes[lane] = to;
    return { entry, from, to, lane, lanes };
  });
}

const percent = (part, whole) => `${(100 * part) / whole}%`;
const everyMinutes = (day, step) =>
  Array.from({ length: MINUTES_PER_DAY / step }, (_, index) => addMinutes(day, index * step));

function Hours({ day, entries }) {
  const block = ({ entry, from, to, lane, lanes }) => {
    const style = {
      top: percent(from, MINUTES_PER_DAY),
      height: percent(to - from, MINUTES_PER_DAY),
      left: percent(lane, lanes.length),
      width: percent(1, lanes.length),
    };
    const time = dayOf(entry.start) === day ? formatTime(entry.start) : hoursOn(entry, day);
    return html`<${Entry} key=${entryKey(entry)} entry=${entry} time=${time} style=${style}>
      ${entry.kind === "event" && !entry.read_only && lastDay(entry) === day && html`<span class="resize-handle" />`}
    <//>`;
  };
  const now = { top: percent(minutesBetween(day, state.locale.now), MINUTES_PER_DAY) };
  return html`<div class="hours" onClick=${createEventAtClick}>
    ${everyMinutes(day, SLOT_MINUTES).map((at) => html`<div class="slot" data-at=${at} />`)}
    ${day === today() && html`<div class="now-line" style=${now} />`}
    ${inLanes(entries, day).map(block)}
  </div>`;
}

export function Week({ days, entries }) {
  const grid = useRef(null);
  useLayoutEffect(() => {
    grid.current.scrollTop = (grid.current.scrollHeight * FIRST_HOUR_SHOWN) / 24;
  }, []);
  const timed = entries.filter((entry) => !fillsDays(entry));
  const hourLabels = everyMinutes(days[0], 60).map((at) => html`<span>${formatTime(at)}</span>`);
  const heading = (day) =>
    html`<span class="weekday">${formatDate(day, { weekday: "short" })}<${DayNumber} day=${day} /></span>`;
  return html`<div class="week days">
      <span />
      <${DayRow} days=${days} entries=${entries.filter(fillsDays)} heading=${heading}
        cellProps=${() => ({ class: "cell" })} />
    </div>
    <div class="week scrollable" tabindex="0" ref=${grid}>
      <div class="ruler">${hourLabels}</div>
      ${days.map((day) => html`<${Hours} key=${day} day=${day} entries=${entriesOn(timed, day)} />`)}
    </div>`;
}

export function Upcoming({ days, entries, loaded }) {
  const [limit, showMore] = usePaging(200);
  const section = (day) => {
    const found = entriesOn(entries.slice(0, limit), day);
    const hasRelativeName = Math.abs(daysBetween(today(), day)) <= 1;
    if (!found.length) return null;
    return html`<section key=${day} data-at=${day}>
        <div class="heading">
          <h2>${relativeDate(day)}</h2>
          <span class="hint">${hasRelativeName && fullDate(day)}</span>
        </div>
        ${found.map((entry) => html`<${EntryLine} key=${entryKey(entry)} entry=${entry} day=${day} />`)}
      </section>`;
  };
  return html`<div class="scrollable page lines">
    ${days.map(section)} ${entries.length > limit && showMore}
    ${
      loaded &&
      !entries.length &&
      html`<${EmptyState} icon="calendar" title=${t("Nothing is planned")}>
        <p>${t("Add an event, or ask an agent to put one in the agenda.")}</p>
      <//>`
    }
  </div>`;
}
