// The agenda's page: which days it shows, and moving among them.

import { newEvent } from "../agenda/editor.js";
import { keyOf, Line } from "../agenda/entry.js";
import { Month, Upcoming, Week } from "../agenda/layouts.js";
import { Header, html, Icon, IconButton, Problem, Switch } from "../components/basics.js";
import { define } from "../core/commands.js";
import { addDays, asDate, daysBetween, format, today } from "../core/dates.js";
import { region, t } from "../core/language.js";
import { useQuery } from "../core/queries.js";
import { go } from "../core/route.js";
import { prefer, preferences, state } from "../core/state.js";

const UPCOMING_DAYS = 30;

function weekStart(day) {
  const first = new Intl.Locale(region()).getWeekInfo?.().firstDay ?? 1;
  return addDays(day, -((asDate(day).getUTCDay() - first + 7) % 7));
}

function monthStart(day, monthsLater) {
  const date = asDate(day);
  date.setUTCMonth(date.getUTCMonth() + monthsLater, 1);
  return date.toISOString().slice(0, 10);
}

/** For a day: the first day shown, the one after the last, and the like day some pages on. */
const LAYOUTS = {
  month: {
    View: Month,
    range: (day) => [weekStart(monthStart(day, 0)), weekStart(addDays(monthStart(day, 1), 6))],
    turn: monthStart,
  },
  week: {
    View: Week,
    range: (day) => [weekStart(day), weekStart(addDays(day, 7))],
    turn: (day, pages) => addDays(day, 7 * pages),
  },
  upcoming: {
    View: Upcoming,
    range: (day) => [day, addDays(day, UPCOMING_DAYS)],
    turn: (day, pages) => addDays(day, UPCOMING_DAYS * pages),
  },
};

function layout() {
  const usual = preferences.agenda ?? (innerWidth > 720 ? "month" : "upcoming");
  return Object.hasOwn(LAYOUTS, state.route[1]) ? state.route[1] : usual;
}

const anchor = () =>
  /^\d{4}-\d\d-\d\d$/.test(state.route[2]) && +asDate(state.route[2]) ? state.route[2] : today();
const turn = (pages) => go("agenda", layout(), LAYOUTS[layout()].turn(anchor(), pages));
const showToday = () => go("agenda", layout());
const create = () => newEvent(anchor());

function show(agenda) {
  prefer({ agenda });
  go("agenda", agenda, anchor());
}

function nextLayout() {
  const names = Object.keys(LAYOUTS);
  show(names[(names.indexOf(layout()) + 1) % names.length]);
}

const when = () => state.route[0] === "agenda";

define("add", [{ label: () => t("New event"), icon: "plus", keys: ["N"], when, run: create }]);

define("agenda", [
  {
    label: () => t("Earlier"),
    icon: "chevron-left",
    keys: ["ArrowLeft"],
    when,
    run: () => turn(-1),
  },
  {
    label: () => t("Later"),
    icon: "chevron-right",
    keys: ["ArrowRight"],
    when,
    run: () => turn(1),
  },
  { label: () => t("Back to today"), icon: "calendar", keys: ["T"], when, run: showToday },
  {
    label: () => t("Month, week or upcoming"),
    icon: "columns-3",
    keys: ["V"],
    when,
    run: nextLayout,
  },
]);

export function Agenda() {
  const { View, range } = LAYOUTS[layout()];
  const [from, after] = range(anchor());
  const days = Array.from({ length: daysBetween(from, after) }, (_, n) => addDays(from, n));
  const query = useQuery("agenda", { from, to: days.at(-1) });
  const names = { month: t("Month"), week: t("Week"), upcoming: t("Upcoming") };
  return html`<${Header} title=${format(anchor(), { month: "long", year: "numeric" })}
      mark=${html`<${Icon} name="calendar" />`}>
      <div class="turner">
        <${IconButton} icon="chevron-left" label=${t("Earlier")} onClick=${() => turn(-1)} />
        <button class="quiet" onClick=${showToday}>${t("Today")}</button>
        <${IconButton} icon="chevron-right" label=${t("Later")} onClick=${() => turn(1)} />
      </div>
      <${Switch} options=${names} value=${layout()} onChange=${show} />
      <${IconButton} icon="plus" label=${t("New event")} onClick=${create} />
    <//>
    <${Problem} query=${query} />
    <${View} days=${days} anchor=${anchor()} entries=${query.data?.occurrences ?? []}
      loaded=${query.data} />`;
}

/** For the top of Today. */
export function TodaysEvents() {
  const events = useQuery("agenda", { days: 1, tasks: false }).data?.occurrences ?? [];
  if (!events.length) return null;
  return html`<div class="lines todays">
    ${events.map((entry) => html`<${Line} key=${keyOf(entry)} entry=${entry} />`)}
  </div>`;
}
