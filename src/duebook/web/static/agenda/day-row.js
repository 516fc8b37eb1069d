// A row of days, in which an entry that spans several is one bar.

import { classes, html } from "../components/html.js";
import { dayOf, formatTime, fullDate, today } from "../core/dates.js";
import { t } from "../core/language.js";
import { go } from "../core/route.js";
import { newEvent } from "./editor.js";
import { entryKey, hoursOn, lastDay } from "./entries.js";
import { Entry } from "./entry.js";

const LINES_PER_CELL = 4;

export function createEventAtClick({ target }) {
  if (target.dataset.at) newEvent(target.dataset.at);
}

const showDay = (day) => go("agenda", "upcoming", day);

export const DayNumber = ({ day }) =>
  html`<button class=${classes("day-number", { today: day === today() })} aria-label=${fullDate(day)}
    tabindex="-1" onClick=${() => showDay(day)}>${Number(day.slice(8))}</button>`;

/**
 * For each day, its lines: each is empty, or holds a bar as `{entry, columns, line}`.
 * A bar has the same line on all its days, and the longest bars are at the top.
 */
function inLines(entries, days) {
  const bars = entries
    .map((entry) => {
      const [first, last] = [dayOf(entry.start), lastDay(entry)];
      const columns = [...days.keys()].filter((at) => first <= days[at] && days[at] <= last);
      return { entry, columns };
    })
    .filter(({ columns }) => columns.length)
    .sort((one, other) => other.columns.length - one.columns.length);
  const lines = days.map(() => []);
  const firstFree = days.map(() => 0);
  for (const bar of bars) {
    bar.line = Math.max(...bar.columns.map((column) => firstFree[column]));
    while (bar.columns.some((column) => lines[column][bar.line])) bar.line += 1;
    for (const column of bar.columns) {
      lines[column][bar.line] = bar;
      while (lines[column][firstFree[column]]) firstFree[column] += 1;
    }
  }
  return lines;
}

function Bar({ bar: { entry, columns }, days }) {
  const [first, last] = [days[columns[0]], days[columns.at(-1)]];
  const isLong = dayOf(entry.start) !== lastDay(entry);
  const [fromEarlier, goesOn] = [dayOf(entry.start) < first, last < lastDay(entry)];
  const start = !entry.all_day && !fromEarlier && formatTime(entry.start);
  const end = isLong && !goesOn && hoursOn(entry, last);
  const shape = { bar: isLong, "from-earlier": fromEarlier, "goes-on": goesOn };
  return html`<${Entry} entry=${entry} time=${start} shape=${shape}
    style=${{ "--days": columns.length }}>
    ${end && html`<span class="time end">${end}</span>`}
  <//>`;
}

function More({ day, count }) {
  const label = t("and {n} more", { n: count });
  return html`<button class="more" aria-label=${label} onClick=${() => showDay(day)}>
    <span class="in-words">${label}</span><span class="in-short">+${count}</span>
  </button>`;
}

/** The cells of some days. `heading(day)` tops each, and `cellProps(day)` gives its attributes. */
export function DayRow({ days, entries, heading, cellProps }) {
  const lines = inLines(entries, days);
  // A day that has too many gives its last line to the count of the rest.
  const room = lines.map((ofDay) => LINES_PER_CELL - (ofDay.length > LINES_PER_CELL ? 1 : 0));
  const isShown = (bar) => bar.columns.every((column) => bar.line < room[column]);
  return days.map((day, column) => {
    const shown = lines[column].filter(isShown);
    const hiddenCount = lines[column].filter(Boolean).length - shown.length;
    const line = (_, index) => {
      const bar = shown.find((each) => each.line === index);
      if (bar?.columns[0] !== column) return html`<span key=${index} class="gap" />`;
      return html`<${Bar} key=${entryKey(bar.entry)} bar=${bar} days=${days} />`;
    };
    return html`<div key=${day} data-at=${day} onClick=${createEventAtClick} ...${cellProps(day)}>
      ${heading(day)}
      ${Array.from({ length: hiddenCount ? LINES_PER_CELL - 1 : (shown.at(-1)?.line ?? -1) + 1 }, line)}
      ${hiddenCount > 0 && html`<${More} day=${day} count=${hiddenCount} />`}
    </div>`;
  });
}
