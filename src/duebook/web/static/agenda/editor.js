// The form for a new event, or for changing one.

import { Dialog, openDialog } from "../components/dialog.js";
import { html } from "../components/html.js";
import {
  addDays,
  addMinutes,
  dayOf,
  hasTime,
  MINUTES_PER_DAY,
  minutesBetween,
} from "../core/dates.js";
import { REMINDER_CHOICES, reminderInWords } from "../core/durations.js";
import { t } from "../core/language.js";
import { hideToast, refusalMessage, showToast } from "../core/toasts.js";
import { write } from "../core/writes.js";
import { useRef, useState } from "../vendor/hooks.js";
import { askOccurrenceOrSeries, changeEvent } from "./changes.js";
import { RULE_CHOICES, ruleInWords } from "./recurrence.js";

export const editEvent = (event) => openDialog(Editor, { event });

/** Open the form for a one-hour event that starts at `at`, or at 09:00 if `at` is a day. */
export function newEvent(at) {
  const start = hasTime(at) ? at : `${at}T09:00`;
  return editEvent({ start, end: addMinutes(start, 60), all_day: false });
}

/** An event's fields as the form holds them, where "" is none. */
const formOf = (event) => ({
  title: event.title ?? "",
  all_day: event.all_day,
  start: event.start.slice(0, 16),
  end: event.end?.slice(0, 16) ?? "",
  recurrence: event.recurrence ?? "",
  alarm_minutes_before: String(event.alarm_minutes_before ?? ""),
  location: event.location ?? "",
  description: event.description ?? "",
});

const changedFields = (form, event) =>
  Object.keys(form).filter((name) => form[name] !== formOf(event)[name]);

/** The other fields that change with this one: the end follows the start, and both follow All day. */
function dependentChanges(form, name, value) {
  if (name === "all_day") {
    const convert = (moment, time) => {
      if (!moment) return "";
      return value ? dayOf(moment) : `${moment}T${time}`;
    };
    return { start: convert(form.start, "09:00"), end: convert(form.end, "10:00") };
  }
  const minutes = name === "start" && form.end && minutesBetween(form.start, value);
  if (!minutes) return {};
  return {
    end: form.all_day
      ? addDays(form.end, minutes / MINUTES_PER_DAY)
      : addMinutes(form.end, minutes),
  };
}

/** Some of the form's fields as the book takes them, where null is none. */
const valuesOf = (form, names) =>
  Object.fromEntries(names.map((name) => [name, form[name] === "" ? null : form[name]]));

/** Give the outcome of the write, or nothing if the person cancels. */
async function save(event, form, overwrite) {
  if (!event.id) {
    const events = [valuesOf(form, Object.keys(form))];
    return write([["add-events", { events }]], {
      confirmation: t("Event added"),
      silentRefusal: true,
    });
  }
  const changed = changedFields(form, event);
  if (!changed.length) return {};
  const target = changed.includes("recurrence")
    ? { event_id: event.id, occurrence: event.occurrence, whole_series: true }
    : await askOccurrenceOrSeries(event, t("Change"));
  if (!target) return;
  const was = overwrite ? {} : Object.fromEntries(changed.map((name) => [name, event[name]]));
  // Given a start alone, the book would move the end by as much.
  const fields = valuesOf(form, changed.includes("start") ? [...changed, "end"] : changed);
  const op = { op: "edit", ...target, ...fields, was };
  return changeEvent(op, { confirmation: t("Event changed"), silentRefusal: true });
}

async function remove(event) {
  const target = await askOccurrenceOrSeries(event, t("Remove"));
  if (!target) return;
  const op = { op: "remove", event_id: event.id };
  if (!target.whole_series) op.occurrence = event.occurrence;
  return changeEvent(op, { confirmation: t("Event removed"), silentRefusal: true });
}

/** The options of a `select`: the usual values, and the event's own if it is not one of them. */
const selectOptions = (usual, own, labelOf) =>
  [...new Set([...usual, own])].map(
    (value) => html`<option value=${value ?? ""}>${labelOf(value)}</option>`,
  );

function Editor({ event, typed = formOf(event), close }) {
  const [form, setForm] = useState(typed);
  const [refusal, setRefusal] = useState(null);
  const conflicts = refusal?.code === "CONFLICT";
  const busy = useRef(false);

  async function finish(act) {
    if (busy.current) return; // a double click would add the event twice
    busy.current = true;
    const outcome = await act();
    busy.current = false;
    if (outcome?.refusal) setRefusal(outcome.refusal);
    else if (outcome) close();
  }

  function closeWithoutSaving() {
    close();
    if (!changedFields(form, event).length) return;
    const run = () => {
      hideToast();
      openDialog(Editor, { event, typed: form });
    };
    showToast(t("Closed without saving"), { action: { label: t("Reopen"), run } });
  }

  function onInput({ target }) {
    const value = target.type === "checkbox" ? target.checked : target.value;
    setForm((previous) => ({
      ...previous,
      ...dependentChanges(previous, target.name, value),
      [target.name]: value,
    }));
  }

  function onSubmit(submission) {
    submission.preventDefault();
    finish(() => save(event, form, conflicts));
  }

  const inputProps = (name) => ({ name, value: form[name], onInput });
  const dateType = form.all_day ? "date" : "datetime-local";
  const rules = selectOptions(RULE_CHOICES, event.recurrence ?? "", ruleInWords);
  const reminders = selectOptions(
    REMINDER_CHOICES,
    event.alarm_minutes_before ?? null,
    reminderInWords,
  );

  return html`<${Dialog} title=${event.id ? t("Event") : t("New event")} className="editor" holdsText
    close=${closeWithoutSaving}>
    <form onSubmit=${onSubmit}>
      <label class="full-width">
        ${t("Title")}<input required autofocus autocomplete="off" ...${inputProps("title")} />
      </label>
      <label>${t("Starts")}<input required type=${dateType} ...${inputProps("start")} /></label>
      <label>${t("Ends")}<input type=${dateType} ...${inputProps("end")} /></label>
      <label class="full-width checkbox-label">
        <input type="checkbox" name="all_day" checked=${form.all_day} onInput=${onInput} />
        ${t("All day")}
      </label>
      <label>${t("Repeats")}<select ...${inputProps("recurrence")}>${rules}</select></label>
      <label>
        ${t("Reminder")}<select ...${inputProps("alarm_minutes_before")}>${reminders}</select>
      </label>
      <label class="full-width">
        ${t("Location")}<input autocomplete="off" ...${inputProps("location")} />
      </label>
      <label class="full-width">
        ${t("Description")}<textarea rows="3" ...${inputProps("description")} />
      </label>
      ${refusal && html`<p class="problem full-width" role="alert">${refusalMessage(refusal)}</p>`}
      <footer class="full-width">
        ${
          event.id &&
          html`<button type="button" class="text-button" onClick=${() => finish(() => remove(event))}>
            ${t("Remove")}
          </button>`
        }
        <button class="button primary">${conflicts ? t("Keep mine") : t("Save")}</button>
      </footer>
    </form>
  <//>`;
}
