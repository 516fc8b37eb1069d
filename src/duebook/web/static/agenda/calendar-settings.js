// The owner's list of calendars, and the warnings that everyone gets above the agenda.

import { Dot, IconButton } from "../components/basics.js";
import { askToConfirm, Dialog, openDialog } from "../components/dialog.js";
import { classes, html } from "../components/html.js";
import { EmptyState } from "../components/page.js";
import { pick } from "../components/picker.js";
import { QueryError, Refused, TechnicalDetails } from "../components/problems.js";
import { defineCommands } from "../core/commands.js";
import { t } from "../core/language.js";
import { useQuery } from "../core/queries.js";
import { isOwner } from "../core/state.js";
import { write } from "../core/writes.js";
import { askName, colorOptions } from "../tasks/lists.js";
import { useState } from "../vendor/hooks.js";
import { CalendarForm, callPatiently } from "./calendar-form.js";
import { stateInWords } from "./calendars.js";

function factsOf({ kind, host, read_only, events }) {
  const what = kind === "feed" ? t("Subscription") : "CalDAV";
  const count = t("{n} event|{n} events", { n: events });
  return [what, read_only && t("read-only"), host, count].filter(Boolean).join(" · ");
}

/** What a sync did, in a few words. */
function outcomeInWords({ added, updated, removed, sent }) {
  const received = added + updated + removed;
  return received + sent
    ? t("Received: {received}. Sent: {sent}.", { received, sent })
    : t("Nothing new.");
}

function Calendar({ calendar }) {
  const { name, connected } = calendar;
  const [synced, setSynced] = useState(null);
  const [refusal, setRefusal] = useState(null);
  const [isSyncing, setSyncing] = useState(false);

  const send = (route, args) =>
    write([[route, { calendar: name, ...args }]], { silentRefusal: true });
  const change = async (route, args) => setRefusal((await send(route, args)).refusal);
  const edit = (fields) => change("calendars/edit", fields);

  async function sync(yes = false) {
    setSyncing(true);
    setSynced(null);
    setRefusal(null);
    const reply = await callPatiently("calendars/sync", { calendar: name, yes }).catch(setRefusal);
    setSynced(reply?.[0]);
    setSyncing(false);
  }

  async function recolor() {
    const color = await pick({ title: t("Colour"), options: colorOptions() });
    if (color) edit({ color });
  }

  const rename = () =>
    askName({
      title: t("Rename the calendar"),
      initial: name,
      save: (newName) => send("calendars/edit", { name: newName }),
    });

  async function remove() {
    const isSure = await askToConfirm({
      title: t("Remove “{name}”?", { name }),
      text: t(
        "Its events and its password leave duebook. Nothing is deleted on its server, and what was not sent yet stays here.",
      ),
      action: t("Remove"),
    });
    if (isSure) change("calendars/remove");
  }

  const checkbox = (label, checked, run) =>
    html`<label><input type="checkbox" checked=${checked} onInput=${run} />${label}</label>`;
  // `disabled` would take the focus away from the button that was just pressed.
  const button = (label, run) =>
    html`<button class="button" aria-disabled=${isSyncing} onClick=${() => isSyncing || run()}>${label}</button>`;
  const isFailing = calendar.state === "failing";
  const removesMany = isFailing && synced?.code === "REMOVES_MANY";
  const details = [calendar.error, ...(synced?.notes ?? [])].filter(Boolean);
  return html`<article class="calendar" aria-label=${name}>
    <header>
      <button class="icon-button" aria-label=${t("Colour")} title=${t("Colour")} onClick=${recolor}>
        <${Dot} color=${calendar.color} />
      </button>
      <div><strong><bdi>${name}</bdi></strong><span class="hint">${factsOf(calendar)}</span></div>
      <${IconButton} icon="pencil" label=${t("Rename the calendar")} onClick=${rename} />
      <${IconButton} icon="trash" label=${t("Remove")} onClick=${remove} />
    </header>
    <p class=${classes("state", { behind: calendar.state !== "ok" || !connected })} role="status">
      ${!connected && t("Its address is not on this machine.")} ${stateInWords(calendar)}
      ${" "}${synced && !synced.error && outcomeInWords(synced)}
      ${" "}${calendar.left_out > 0 && t("{n} event could not be read.|{n} events could not be read.", { n: calendar.left_out })}
    </p>
    ${removesMany && html`<p class="problem" role="alert">${t("This sync would remove many events. Check that you meant that.")}</p>`}
    <${TechnicalDetails} text=${details.join("\n")} isCause />
    <${Refused} refusal=${refusal} />
    <div class="controls">
      ${checkbox(t("Show events"), !calendar.hidden, () => edit({ hidden: !calendar.hidden }))}
      ${
        !calendar.read_only &&
        checkbox(t("New events go here"), calendar.default, () =>
          edit({ default: !calendar.default }),
        )
      }
      <span class="buttons">
        ${removesMany && button(t("Remove them"), () => sync(true))}
        ${(!connected || isFailing) && !removesMany && button(t("Connect again"), () => openDialog(CalendarForm, { known: calendar }))}
        ${connected && button(isSyncing ? t("Syncing…") : t("Sync now"), () => sync())}
      </span>
    </div>
  </article>`;
}

function Calendars({ close }) {
  const query = useQuery("calendars");
  const calendars = query.data?.calendars;
  return html`<${Dialog} title=${t("Calendars")} close=${close}>
    <div class="calendars" tabindex="0" autofocus>
      <${QueryError} query=${query} />
      ${calendars?.map((calendar) => html`<${Calendar} key=${calendar.uid} calendar=${calendar} />`)}
      ${
        calendars?.length === 0 &&
        html`<${EmptyState} icon="calendar" title=${t("Bring in your own calendar")}>
          <p>${t("Your meetings show here, and agents plan around them.")}</p>
        <//>`
      }
    </div>
    <footer>
      <button class="button primary" onClick=${() => openDialog(CalendarForm)}>${t("Add a calendar")}</button>
    </footer>
  <//>`;
}

export const showCalendars = () => openDialog(Calendars);

/** A line for each calendar of an agenda whose events may be out of date. */
export function CalendarWarnings({ agenda }) {
  const behind = agenda?.calendars.filter(({ state, hidden }) => state !== "ok" && !hidden) ?? [];
  return behind.map(
    (calendar) => html`<p key=${calendar.uid} class="calendar-warning" role="status">
      <span><strong><bdi>${calendar.name}</bdi></strong> · ${stateInWords(calendar)}</span>
      ${isOwner() && html`<button class="link" onClick=${showCalendars}>${t("Calendars")}</button>`}
    </p>`,
  );
}

defineCommands("settings", [
  { label: () => t("Calendars"), icon: "calendar", when: isOwner, run: showCalendars },
]);
