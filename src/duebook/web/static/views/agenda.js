// The Agenda view: which days it shows, and paging through them.

import { CalendarWarnings, showCalendars } from "../agenda/calendar-settings.js";
import { entriesOf } from "../agenda/calendars.js";
import { newEvent, UnsavedEvents } from "../agenda/editor.js";
import { Month, Upcoming, Week } from "../agenda/layouts.js";
import { Icon, IconButton, SegmentedControl } from "../components/basics.js";
import { html } from "../components/html.js";
import { Header } from "../components/page.js";
import { QueryError } from "../components/problems.js";
import { defineCommands } from "../core/commands.js";
import { addDays, asDate, daysBetween, formatDate, today } from "../core/dates.js";
import { regionalLocale, t } from "../core/language.js";
import { useQuery } from "../core/queries.js";
import { go } from "../core/route.js";
import { isOwner, may, preferences, setPreferences, state } from "../core/state.js";
import { weekStart } from "../core/weeks.js";

const UPCOMING_DAYS = 30;

function monthStart(day, monthsLater) {
  const date = asDate(day);
  date.setUTCMonth(date.getUTCMonth() + monthsLater, 1);
  return date.toISOString().slice(0, 10);
}

/**
 * `range(day)` gives the first day of the page that shows `day`, and the day after its last.
 * `addPages(day, pages)` gives a day on a page that many later.
 */
const LAYOUTS = {
  month: {
    View: Month,
    range: (day) => [weekStart(monthStart(day, 0)), weekStart(addDays(monthStart(day, 1), 6))],
    addPages: monthStart,
  },
  week: {
    View: Week,
    range: (day) => [weekStart(day), weekStart(addDays(day, 7))],
    addPages: (day, pages) => addDays(day, 7 * pages),
  },
  upcoming: {
    View: Upcoming,
    range: (day) => [day, addDays(day, UPCOMING_DAYS)],
    addPages: (day, pages) => addDays(day, UPCOMING_DAYS * pages),
  },
};

function currentLayout() {
  const preferred = preferences.agenda ?? (innerWidth > 720 ? "month" : "upcoming");
  return Object.hasOwn(LAYOUTS, state.route[1]) ? state.route[1] : preferred;
}

/** The day in the address if there is a valid one, else today. */
function shownDay() {
  const day = state.route[2];
  const isValid = /^\d{4}-\d\d-\d\d$/.test(day) && !Number.isNaN(asDate(day).getTime());
  return isValid ? day : today();
}

/** Today is left out of the address, so that the page follows it past midnight. */
const show = (layout, day) => (day === today() ? go("agenda", layout) : go("agenda", layout, day));

const turnPage = (pages) =>
  show(currentLayout(), LAYOUTS[currentLayout()].addPages(shownDay(), pages));
const showToday = () => show(currentLayout(), today());
const createEvent = () => newEvent(shownDay());

function showLayout(name) {
  setPreferences({ agenda: name });
  show(name, shownDay());
}

function nextLayout() {
  const names = Object.keys(LAYOUTS);
  showLayout(names[(names.indexOf(currentLayout()) + 1) % names.length]);
}

const isOnAgenda = () => state.route[0] === "agenda";

defineCommands("add", [
  {
    label: () => t("New event"),
    icon: "plus",
    keys: ["N"],
    scope: "agenda:write",
    when: isOnAgenda,
    run: createEvent,
  },
]);

defineCommands("agenda", [
  {
    label: () => t("Previous page"),
    icon: "chevron-left",
    keys: ["ArrowLeft"],
    when: isOnAgenda,
    run: () => turnPage(-1),
  },
  {
    label: () => t("Next page"),
    icon: "chevron-right",
    keys: ["ArrowRight"],
    when: isOnAgenda,
    run: () => turnPage(1),
  },
  {
    label: () => t("Back to today"),
    icon: "calendar",
    keys: ["T"],
    when: isOnAgenda,
    run: showToday,
  },
  {
    label: () => t("Month, week or upcoming"),
    icon: "columns-3",
    keys: ["V"],
    when: isOnAgenda,
    run: nextLayout,
  },
]);

/** The month of these days, or both months. */
function titleOf(first, last) {
  if (first.slice(0, 7) === last.slice(0, 7)) {
    return formatDate(first, { month: "long", year: "numeric" });
  }
  const options = { month: "short", year: "numeric", timeZone: "UTC" };
  return new Intl.DateTimeFormat(regionalLocale(), options).formatRange(
    asDate(first),
    asDate(last),
  );
}

export function AgendaView() {
  const { View, range } = LAYOUTS[currentLayout()];
  const [from, after] = range(shownDay());
  const days = Array.from({ length: daysBetween(from, after) }, (_, index) => addDays(from, index));
  const query = useQuery("agenda", { from, to: days.at(-1), hidden: false });
  const names = { month: t("Month"), week: t("Week"), upcoming: t("Upcoming") };
  const title = View === Month ? titleOf(shownDay(), shownDay()) : titleOf(from, days.at(-1));
  return html`<${Header} title=${title}
      icon=${html`<${Icon} name="calendar" />`}>
      <div class="pager">
        <${IconButton} icon="chevron-left" label=${t("Previous page")} onClick=${() => turnPage(-1)} />
        <button class="text-button" onClick=${showToday}>${t("Today")}</button>
        <${IconButton} icon="chevron-right" label=${t("Next page")} onClick=${() => turnPage(1)} />
      </div>
      <${SegmentedControl} options=${names} value=${currentLayout()} onChange=${showLayout} />
      ${isOwner() && html`<${IconButton} icon="layers" label=${t("Calendars")} onClick=${showCalendars} />`}
      ${may("agenda:write") && html`<${IconButton} icon="plus" label=${t("New event")} onClick=${createEvent} />`}
    <//>
    <${QueryError} query=${query} />
    <${CalendarWarnings} agenda=${query.data} />
    <${UnsavedEvents} />
    <${View} days=${days} anchor=${shownDay()} entries=${entriesOf(query.data)}
      loaded=${query.data} />`;
}
