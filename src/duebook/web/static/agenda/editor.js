// The form for a new event, or for changing one.

import { CustomRepeat } from "../components/custom-repeat.js";
import { Dialog, openDialog } from "../components/dialog.js";
import { html } from "../components/html.js";
import { Unsaved } from "../components/unsaved.js";
import { addMinutes, fullDate, hasTime } from "../core/dates.js";
import { draftNames, draftOf, setDraft } from "../core/drafts.js";
import { REMINDER_CHOICES, reminderInWords } from "../core/durations.js";
import { t } from "../core/language.js";
import { useQuery } from "../core/queries.js";
import { explain } from "../core/refusals.js";
import { may, state } from "../core/state.js";
import { hideToast, showToast } from "../core/toasts.js";
import { useEffect, useLayoutEffect, useRef, useState } from "../vendor/hooks.js";
import { settled } from "./changes.js";
import { entryKey } from "./entries.js";
import { formOf, isEdited, NO_CALENDAR, withValue } from "./form.js";
import { RepeatMenu, RepeatZone, useRepeatChoices } from "./repeat.js";
import { remove, save } from "./saving.js";

/** A draft is `{event, form, isOpen}`, with the event as it was when the typing began. */
const DRAFT_PREFIX = "event.";
const draftName = (event) => DRAFT_PREFIX + (event.id ? entryKey(event) : event.start);
/** The code of a refusal by the form itself. */
const INCOMPLETE = "INCOMPLETE";

export const editEvent = async (entry) => openDialog(Editor, { entry: await settled(entry) });

/** Open the form for a one-hour event that starts at `at`, or at 09:00 if `at` is a day. */
export function newEvent(at) {
  if (!may("agenda:write")) return;
  const start = hasTime(at) ? at : `${at}T09:00`;
  return editEvent({ start, end: addMinutes(start, 60), all_day: false });
}

/** A line for each form that was left unsaved. One that a reload took away opens again. */
export function UnsavedEvents() {
  const names = draftNames().filter((name) => name.startsWith(DRAFT_PREFIX));
  useEffect(() => {
    const interrupted = names.map(draftOf).find((draft) => draft?.isOpen);
    if (interrupted && !state.dialogs.length) editEvent(interrupted.event);
  }, []);
  if (state.dialogs.some(({ Component }) => Component === Editor)) return null;
  return names.map((name) => {
    const { event, form } = draftOf(name);
    return html`<div key=${name} class="unsaved-event">
      <button class="link label" onClick=${() => editEvent(event)}>
        ${form.title || t("New event")} · ${fullDate(form.lastStart)}
      </button>
      <${Unsaved} draft=${{ isUnsaved: true, discard: () => setDraft(name, null) }} />
    </div>`;
  });
}

function fieldOf({ code, details }) {
  const field = details.field ?? (code === "TOO_LONG" ? "description" : null);
  return field === "all_day" ? "start" : field;
}

function sentenceFor(refusal) {
  if (refusal.code === INCOMPLETE) return t("Complete or correct this.");
  if (refusal.code === "CONFLICT") return t("This was changed by someone else meanwhile.");
  const isBadEnd = refusal.code === "BAD_START" && fieldOf(refusal) === "end";
  return isBadEnd ? t("The end is before the start, or too long after it.") : explain(refusal);
}

/** The refusal of a control that the browser finds empty, half typed or out of range. */
function incomplete(control) {
  const { field } = control.closest("[data-field]").dataset;
  return { code: field === "title" ? "TITLE_EMPTY" : INCOMPLETE, details: { field } };
}

/** The form and the event that it began from, kept as a draft while they differ. */
function useEventDraft(entry) {
  const name = draftName(entry);
  const fresh = { event: entry, form: formOf(entry) };
  const [{ event, form }, setShown] = useState(draftOf(name) ?? fresh);
  const isUnsaved = isEdited(form, event);
  const keep = (isOpen) => setDraft(name, isUnsaved ? { event, form, isOpen } : null);
  useLayoutEffect(() => keep(true), [form]);
  const setForm = (change) => setShown((shown) => ({ ...shown, form: change(shown.form) }));
  const forget = () => setDraft(name, null);
  return { event, form, setForm, isUnsaved, keep, forget, discard: () => setShown(fresh) };
}

function Editor({ entry, close }) {
  const draft = useEventDraft(entry);
  const { event, form, setForm } = draft;
  const [refusal, setRefusal] = useState(null);
  const repeatChoices = useRepeatChoices(event, form);
  const calendars = useQuery("agenda", { days: 1, tasks: false }).data?.calendars ?? [];
  const element = useRef(null);
  const busy = useRef(false);
  const conflicts = refusal?.code === "CONFLICT";
  const atFault = refusal && fieldOf(refusal);
  const isAboutField = atFault in form;

  useEffect(() => {
    if (!isAboutField) return;
    const control = element.current.querySelector(":is(input, select):invalid");
    (control ?? element.current.elements[atFault]).focus();
  }, [refusal]);

  async function finish(act) {
    if (busy.current) return; // a double click would add the event twice
    busy.current = true;
    const outcome = await act();
    busy.current = false;
    if (outcome?.refusal) {
      setRefusal(outcome.refusal);
    } else if (outcome) {
      draft.forget();
      close();
    }
  }

  function closeWithoutSaving() {
    draft.keep(false);
    close();
    if (!draft.isUnsaved) return;
    const run = () => {
      hideToast();
      editEvent(event);
    };
    showToast(t("Closed without saving"), { action: { label: t("Reopen"), run } });
  }

  function setValue(name, value) {
    setForm((previous) => withValue(previous, name, value));
    if (!conflicts) setRefusal(null);
  }

  function onInput({ target }) {
    setValue(target.name, target.type === "checkbox" ? target.checked : target.value);
  }

  function onSubmit(submission) {
    submission.preventDefault();
    const invalid = element.current.querySelector(":is(input, select):invalid");
    if (invalid) setRefusal(incomplete(invalid));
    else finish(() => save(event, form, conflicts));
  }

  const problem =
    refusal && html`<p id="event-problem" class="problem" role="alert">${sentenceFor(refusal)}</p>`;
  const field = (name, label, Control, { className = "", ...props } = {}, children = null) => {
    const isAtFault = name === atFault;
    const isBelowControls = name === "recurrence" && form.repeat;
    return html`<div class=${className} data-field=${name}>
      <label>
        ${label}
        <${Control} name=${name} value=${form[name]} onInput=${onInput} aria-invalid=${isAtFault}
          aria-describedby=${isAtFault ? "event-problem" : null} ...${props}>${children}<//>
      </label>
      ${isAtFault && !isBelowControls && problem}
    </div>`;
  };
  const wide = { className: "full-width", autocomplete: "off" };
  const moment = form.all_day
    ? { type: "date", max: "8999-12-31" }
    : { type: "datetime-local", max: "8999-12-31T23:59" };
  const reminders = [...new Set([...REMINDER_CHOICES, event.alarm_minutes_before ?? null])].map(
    (minutes) => html`<option value=${minutes ?? ""}>${reminderInWords(minutes)}</option>`,
  );
  const writable = calendars.filter(({ read_only }) => !read_only).map(({ name }) => name);
  const calendarOptions = html`
    ${writable.map((name) => html`<option value=${name}>${name}</option>`)}
    <option value=${NO_CALENDAR}>${t("Only in duebook")}</option>`;
  const byDefault = calendars.find((each) => each.default && !each.read_only)?.name ?? NO_CALENDAR;

  return html`<${Dialog} title=${event.id ? t("Event") : t("New event")} className="editor" holdsText
    close=${closeWithoutSaving}>
    <form ref=${element} novalidate onSubmit=${onSubmit}>
      ${field("title", t("Title"), "input", { ...wide, required: true, autofocus: true })}
      ${field("start", t("Starts"), "input", { ...moment, required: true })}
      ${field("end", t("Ends"), "input", moment)}
      <label class="full-width checkbox-label">
        <input type="checkbox" name="all_day" checked=${form.all_day} onInput=${onInput} />
        ${t("All day")}
      </label>
      ${field("recurrence", t("Repeats"), RepeatMenu, { ...wide, query: repeatChoices, form })}
      ${
        form.repeat &&
        html`<${CustomRepeat} query=${repeatChoices} form=${form}
          onChange=${(repeat) => setValue("repeat", repeat)}>${atFault === "recurrence" && problem}<//>`
      }
      <${RepeatZone} query=${repeatChoices} form=${form} />
      ${field("location", t("Location"), "input", { autocomplete: "off" })}
      ${field("alarm_minutes_before", t("Reminder"), "select", {}, reminders)}
      ${
        (writable.length > 0 || (form.calendar && form.calendar !== NO_CALENDAR)) &&
        field(
          "calendar",
          t("Calendar"),
          "select",
          { ...wide, value: form.calendar || byDefault },
          calendarOptions,
        )
      }
      ${field("description", t("Description"), "textarea", { ...wide, rows: 3 })}
      <footer class="full-width" hidden=${!may("agenda:write")}>
        ${!isAboutField && problem}
        ${
          event.id &&
          html`<button type="button" class="text-button" onClick=${() => finish(() => remove(event))}>
            ${t("Remove")}
          </button>`
        }
        <${Unsaved} draft=${draft} />
        <button class="button primary">${conflicts ? t("Keep mine") : t("Save")}</button>
      </footer>
    </form>
  <//>`;
}
