// An event's Repeats menu. The book writes the rules, and their words.

import { option } from "../components/custom-repeat.js";
import { html } from "../components/html.js";
import { dayOf } from "../core/dates.js";
import { language, t } from "../core/language.js";
import { useQuery } from "../core/queries.js";
import { CUSTOM } from "./form.js";

/** The arguments of `repeat-choices`. An occurrence that keeps its day is read as it was planned. */
export function repeatQuestion(event, { lastStart, recurrence, repeat }) {
  const keepsDay = event.occurrence && dayOf(lastStart) === dayOf(event.start);
  const start = keepsDay ? null : lastStart;
  const { id: event_id, occurrence } = event;
  return { event_id, occurrence, start, recurrence, repeat, language: language() };
}

/** The book's choices for a form. While they are asked for again, the last ones stay. */
export const useRepeatChoices = (event, form) =>
  useQuery("repeat-choices", repeatQuestion(event, form), { keepPrevious: true });

export function RepeatMenu({ query, form, ...rest }) {
  const rules = query.data?.choices ?? [];
  const isListed = !form.recurrence || rules.some(({ value }) => value === form.recurrence);
  const choices = [
    { value: "", words: t("Never") },
    ...rules,
    ...(isListed ? [] : [{ value: form.recurrence, words: "…" }]),
    { value: CUSTOM, words: t("Custom…") },
  ];
  return html`<select ...${rest} value=${form.repeat ? CUSTOM : form.recurrence}>
    ${choices.map(option)}
  </select>`;
}

/** A rule's days are those of the event's zone, which may not be the ones on screen. */
export function RepeatZone({ query, form }) {
  const zone = query.data?.other_zone;
  if (!zone || form.all_day || !(form.recurrence || form.repeat)) return null;
  return html`<span class="hint full-width">${t("It repeats by the days and hours of {zone}.", { zone })}</span>`;
}
