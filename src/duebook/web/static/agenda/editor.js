// The form for a new event, or for changing one.

import { html } from "../components/basics.js";
import { Dialog, openDialog } from "../components/dialog.js";
import { addDays, addMinutes, DAY, dayOf, format, hasTime, minutesBetween } from "../core/dates.js";
import { t } from "../core/language.js";
import { set } from "../core/state.js";
import { explain, toast, write } from "../core/writes.js";
import { REMINDER_CHOICES, reminderInWords } from "../shell/notices.js";
import { useRef, useState } from "../vendor/hooks.js";
import { askWhich, changeEvent } from "./entry.js";

export const editEvent = (event) => openDialog(Editor, { event });

/** An hour that begins at `at`, or at nine if that is a day. */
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

const changedIn = (form, event) =>
  Object.keys(form).filter((name) => form[name] !== formOf(event)[name]);

/** What else must change along with a field, to keep the length or to suit a whole day. */
function following(form, name, value) {
  if (name === "all_day") {
    const suit = (moment, time) => moment && (value ? dayOf(moment) : `${moment}T${time}`);
    return { start: suit(form.start, "09:00"), end: suit(form.end, "10:00") };
  }
  const minutes = name === "start" && form.end && minutesBetween(form.start, value);
  if (!minutes) return {};
  return { end: form.all_day ? addDays(form.end, minutes / DAY) : addMinutes(form.end, minutes) };
}

const DAY_CODES = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"];
const WORKING_DAYS = "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR";
const A_MONDAY = "2001-01-01";

function ruleInWords(rule) {
  const words = {
    "": t("Never"),
    daily: t("Every day"),
    weekly: t("Every week"),
    monthly: t("Every month"),
    yearly: t("Every year"),
  };
  const named = (code) => format(addDays(A_MONDAY, DAY_CODES.indexOf(code)), { weekday: "short" });
  if (rule === WORKING_DAYS) return `${named("MO")} – ${named("FR")}`;
  const days = rule.match(/^FREQ=WEEKLY;BYDAY=([A-Z,]+)$/)?.[1].split(",");
  const word = words[rule.replace("FREQ=", "").toLowerCase()];
  return word ?? days?.map(named).join(", ") ?? t("Custom: {rule}", { rule });
}

async function save(event, form, overwrites) {
  const given = (names) =>
    Object.fromEntries(names.map((it) => [it, form[it] === "" ? null : form[it]]));
  if (!event.id) {
    const events = [given(Object.keys(form))];
    return write([["add-events", { events }]], { said: t("Event added"), quiet: true });
  }
  const changed = changedIn(form, event);
  if (!changed.length) return {};
  const which = changed.includes("recurrence")
    ? { event_id: event.id, occurrence: event.occurrence, whole_series: true }
    : await askWhich(event, t("Change"));
  const was = overwrites ? {} : Object.fromEntries(changed.map((name) => [name, event[name]]));
  // A start alone would take the end along.
  const fields = given(changed.includes("start") ? [...changed, "end"] : changed);
  const op = { op: "edit", ...which, ...fields, was };
  return which && changeEvent(op, { said: t("Event changed"), quiet: true });
}

async function remove(event) {
  const which = await askWhich(event, t("Remove"));
  const op = { op: "remove", event_id: event.id };
  if (!which?.whole_series) op.occurrence = event.occurrence;
  return which && changeEvent(op, { said: t("Event removed"), quiet: true });
}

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

  function giveUp() {
    close();
    if (!changedIn(form, event).length) return;
    const run = () => {
      set({ toast: null });
      openDialog(Editor, { event, typed: form });
    };
    toast(t("Closed without saving"), { action: { label: t("Reopen"), run } });
  }

  function onInput({ target }) {
    const value = target.type === "checkbox" ? target.checked : target.value;
    setForm((now) => ({ ...now, ...following(now, target.name, value), [target.name]: value }));
  }

  function onSubmit(submission) {
    submission.preventDefault();
    finish(() => save(event, form, conflicts));
  }

  const bound = (name) => ({ name, value: form[name], onInput });
  const moment = form.all_day ? "date" : "datetime-local";
  const select = (name, labels) =>
    html`<select ...${bound(name)}>
      ${[...labels].map(([value, label]) => html`<option value=${value}>${label}</option>`)}
    </select>`;
  const usual = ["", "daily", WORKING_DAYS, "weekly", "monthly", "yearly"];
  const rules = new Map([...usual, event.recurrence ?? ""].map((it) => [it, ruleInWords(it)]));
  const reminders = new Map(
    [...REMINDER_CHOICES, event.alarm_minutes_before ?? null].map((it) => [
      it ?? "",
      reminderInWords(it),
    ]),
  );

  return html`<${Dialog} title=${event.id ? t("Event") : t("New event")} kind="editor" holdsText
    close=${giveUp}>
    <form onSubmit=${onSubmit}>
      <label class="whole">${t("Title")}<input required autofocus autocomplete="off" ...${bound("title")} /></label>
      <label>${t("Starts")}<input required type=${moment} ...${bound("start")} /></label>
      <label>${t("Ends")}<input type=${moment} ...${bound("end")} /></label>
      <label class="whole flag">
        <input type="checkbox" name="all_day" checked=${form.all_day} onInput=${onInput} />
        ${t("All day")}
      </label>
      <label>${t("Repeats")}${select("recurrence", rules)}</label>
      <label>${t("Reminder")}${select("alarm_minutes_before", reminders)}</label>
      <label class="whole">${t("Place")}<input autocomplete="off" ...${bound("location")} /></label>
      <label class="whole">${t("Description")}<textarea rows="3" ...${bound("description")} /></label>
      ${refusal && html`<p class="problem whole" role="alert">${explain(refusal)}</p>`}
      <footer class="whole">
        ${
          event.id &&
          html`<button type="button" class="quiet" onClick=${() => finish(() => remove(event))}>
            ${t("Remove")}
          </button>`
        }
        <button class="button primary">${conflicts ? t("Keep mine") : t("Save")}</button>
      </footer>
    </form>
  <//>`;
}
