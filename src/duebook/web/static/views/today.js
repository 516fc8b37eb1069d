// Today: the day's events, then the tasks that are overdue, due, claimed or pinned.

import { CalendarWarnings } from "../agenda/calendar-settings.js";
import { entriesOf } from "../agenda/calendars.js";
import { entryKey } from "../agenda/entries.js";
import { EntryLine } from "../agenda/entry.js";
import { Icon } from "../components/basics.js";
import { html } from "../components/html.js";
import { EmptyState, Header } from "../components/page.js";
import { QueryError } from "../components/problems.js";
import { formatDate, today } from "../core/dates.js";
import { t } from "../core/language.js";
import { useQuery } from "../core/queries.js";
import { may, state } from "../core/state.js";
import { showRefusal } from "../core/toasts.js";
import { Capture, ownList } from "../tasks/capture.js";
import { applyDue, askDue } from "../tasks/due.js";
import { Rows } from "../tasks/layouts.js";
import { useSections } from "../tasks/sections.js";
import { idsInWholeView, onScreen, unloadedTask } from "../tasks/selection.js";

/** Move all that is overdue, also where the section goes on beyond the loaded rows. */
async function reschedule(shown) {
  const goesOn = onScreen.wholeView && onScreen.sections.length === 1;
  const all = goesOn && idsInWholeView("overdue").catch(showRefusal);
  const date = await askDue(shown, { hourIsToday: true });
  const tasks = goesOn ? (await all)?.map(unloadedTask) : shown;
  if (date && tasks) applyDue(tasks, date);
}

function todayHeading({ name, tasks }) {
  const names = {
    overdue: t("Overdue"),
    due: t("Due today"),
    claimed: t("Claimed"),
    pinned: t("Pinned"),
  };
  const button = html`<button class="link" onClick=${() => reschedule(tasks)}>
    ${t("Reschedule")}
  </button>`;
  return html`<h2>${names[name]}</h2>${name === "overdue" && may("todo:write") && button}`;
}

function TodaysEvents() {
  const agenda = useQuery("agenda", { days: 1, tasks: false, hidden: false }).data;
  const events = entriesOf(agenda);
  const warnings = html`<${CalendarWarnings} agenda=${agenda} />`;
  if (!events.length) return warnings;
  return html`${warnings}<div class="lines todays-events">
    ${events.map((entry) => html`<${EntryLine} key=${entryKey(entry)} entry=${entry} />`)}
  </div>`;
}

const Welcome = () =>
  html`<${EmptyState} icon="bot" title=${t("Connect an agent")}>
    <p>${t("Run this in a terminal, then ask your agent to file its plan in duebook.")}</p>
    <code class="command">duebook connect</code>
    <p>${t("The plan appears here as soon as it is filed.")}</p>
  <//>`;

const NothingDue = () =>
  html`<${EmptyState} icon="star" title=${t("Nothing is due today")}>
    <p>${t("Pin a task or give it a date, and it shows here.")}</p>
  <//>`;

export function TodayView() {
  const { query, sections, isEmpty, showMore } = useSections("today");
  const isBookEmpty = state.lists.every((list) => list.open + list.done + list.archived === 0);
  const day = formatDate(today(), { weekday: "long", day: "numeric", month: "long" });
  return html`<${Header} title=${t("Today")} icon=${html`<${Icon} name="star" />`} detail=${day} />
    ${ownList() && html`<${Capture} listKey=${ownList().key} due=${today()} />`}
    <div class="scrollable page">
      <${QueryError} query=${query} />
      ${may("agenda:read") && html`<${TodaysEvents} />`}
      <${Rows} sections=${sections} heading=${todayHeading} impliedDue=${today()} />
      ${isEmpty && html`<${isBookEmpty ? Welcome : NothingDue} />`}${showMore}
    </div>`;
}
