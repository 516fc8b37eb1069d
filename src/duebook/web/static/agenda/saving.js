// Saving and removing from the event form. Each gives the write's outcome, or nothing if cancelled.

import { t } from "../core/language.js";
import { call } from "../core/server.js";
import { askScope, changeEvent, target, writeAgenda } from "./changes.js";
import { changedFields, fieldNames, valuesOf } from "./form.js";
import { repeatQuestion } from "./repeat.js";

const quietly = (confirmation) => ({ confirmation, silentRefusal: true });

/** With `overwrite`, what someone else has changed meanwhile is replaced. */
export async function save(event, typed, overwrite) {
  const form = { ...typed };
  if (form.repeat) {
    try {
      form.recurrence = (await call("repeat-choices", repeatQuestion(event, form))).custom.value;
    } catch (refusal) {
      return { refusal };
    }
  }
  if (event.id) return change(event, form, overwrite);
  const events = [valuesOf(form, fieldNames(event))];
  return writeAgenda("add-events", { events }, quietly(t("Event added")));
}

/** A rule belongs to a series, so one occurrence is not offered. */
function hintsForRule(rule) {
  if (rule) return { one: null };
  return { one: null, following: t("Earlier ones stay"), series: t("Only this one stays") };
}

async function change(event, form, overwrite) {
  const changed = changedFields(form, event);
  if (!changed.length) return {};
  const hints = changed.includes("recurrence") ? hintsForRule(form.recurrence) : {};
  if (changed.includes("calendar")) hints.one = null; // a series is in one calendar
  const scope = await askScope(event, t("Change"), hints);
  if (!scope) return;
  // Given a start alone, the book would move the end by as much.
  const sent = changed.includes("start") ? [...changed, "end"] : changed;
  const was = overwrite ? {} : Object.fromEntries(sent.map((name) => [name, event[name]]));
  const op = { op: "edit", ...target(event), ...scope, ...valuesOf(form, sent), was };
  return changeEvent(op, quietly(t("Event changed")));
}

export async function remove(event) {
  const scope = await askScope(event, t("Remove"));
  if (!scope) return;
  const what = scope.whole_series ? { event_id: event.id } : { ...target(event), ...scope };
  return changeEvent({ op: "remove", ...what }, quietly(t("Event removed")));
}
