// The controls of a custom repeat, for events and tasks. The book writes the rule, and its words.

import { addDays, asDate, formatDate } from "../core/dates.js";
import { t } from "../core/language.js";
import { weekStart } from "../core/weeks.js";
import { html } from "./html.js";

const SUGGESTED_COUNT = 10;
const SUGGESTED_DAYS = 91;

export const asSentence = (words) => words.charAt(0).toUpperCase() + words.slice(1);
export const option = ({ value, words }) =>
  html`<option key=${value} value=${value}>${asSentence(words)}</option>`;

/** Monday is 0, as in the book. */
const weekdayOf = (day) => (asDate(day).getUTCDay() + 6) % 7;

function Weekdays({ chosen, start, onChange }) {
  const ticked = chosen.length ? chosen : [weekdayOf(start)];
  const box = (_, index) => {
    const day = addDays(weekStart(start), index);
    const weekday = weekdayOf(day);
    const others = ticked.filter((other) => other !== weekday);
    const onInput = ({ target }) => onChange(target.checked ? [...others, weekday].sort() : others);
    return html`<label key=${weekday}>
      <input type="checkbox" checked=${ticked.includes(weekday)} onInput=${onInput}
        aria-label=${formatDate(day, { weekday: "long" })} />
      <span aria-hidden="true">${formatDate(day, { weekday: "narrow" })}</span>
    </label>`;
  };
  return html`<div class="weekdays" role="group" aria-label=${t("On these days")}>
    ${Array.from({ length: 7 }, box)}
  </div>`;
}

function Interval({ repeat, own, set }) {
  const n = Number(repeat.interval);
  const units = {
    minutely: t("minute|minutes", { n }),
    hourly: t("hour|hours", { n }),
    daily: t("day|days", { n }),
    weekly: t("week|weeks", { n }),
    monthly: t("month|months", { n }),
    yearly: t("year|years", { n }),
  };
  const offered = new Set([own.frequency, "daily", "weekly", "monthly", "yearly"]);
  const unit = ([value, name]) =>
    offered.has(value) && html`<option value=${value}>${name}</option>`;
  return html`<div class="controls">
    <label>
      ${t("Repeat every")}
      <input type="number" required min="1" max="100000" value=${repeat.interval}
        onInput=${({ target }) => set({ interval: target.value })} />
    </label>
    <select aria-label=${t("Unit")} value=${repeat.frequency}
      onInput=${({ target }) => set({ frequency: target.value })}>
      ${Object.entries(units).map(unit)}
    </select>
  </div>`;
}

function Ending({ repeat: { until, count }, start, set }) {
  const endings = {
    never: { until: null, count: null },
    until: { until: addDays(start, SUGGESTED_DAYS), count: null },
    count: { until: null, count: SUGGESTED_COUNT },
  };
  const ending = (until !== null && "until") || (count !== null && "count") || "never";
  return html`<div class="controls">
    <label>
      ${t("End of the series")}
      <select value=${ending} onInput=${({ target }) => set(endings[target.value])}>
        <option value="never">${t("No end")}</option>
        <option value="until">${t("On a date")}</option>
        <option value="count">${t("After a number of times")}</option>
      </select>
    </label>
    ${
      ending === "until" &&
      html`<input type="date" required max="8999-12-31" aria-label=${t("Last day")} value=${until}
        onInput=${({ target }) => set({ until: target.value })} />`
    }
    ${
      ending === "count" &&
      html`<input type="number" required min="1" max="100000" aria-label=${t("Number of times")}
        value=${count} onInput=${({ target }) => set({ count: target.value })} />`
    }
  </div>`;
}

/** `onChange` is given all the controls that were changed. `children` is a refusal, if any. */
export function CustomRepeat({ query, form, onChange, children }) {
  if (!query.data) return children;
  const { controls, days_in_month, custom, day: start } = query.data;
  const repeat = { ...controls, ...form.repeat };
  const on = days_in_month.some(({ value }) => value === repeat.on) ? repeat.on : query.data.on;
  const set = (changes) => onChange({ ...form.repeat, ...changes });
  return html`<fieldset class="custom-repeat full-width" data-field="recurrence"
    aria-label=${t("Custom repeat")}>
    <${Interval} repeat=${repeat} own=${controls} set=${set} />
    ${
      repeat.frequency === "weekly" &&
      html`<${Weekdays} chosen=${repeat.weekdays} start=${start}
        onChange=${(weekdays) => set({ weekdays })} />`
    }
    ${
      ["monthly", "yearly"].includes(repeat.frequency) &&
      html`<select aria-label=${t("Which day")} value=${on}
        onInput=${({ target }) => set({ on: target.value })}>${days_in_month.map(option)}</select>`
    }
    <${Ending} repeat=${repeat} start=${start} set=${set} />
    <output>${!query.error && asSentence(custom.words)}</output>
    ${children}
  </fieldset>`;
}
