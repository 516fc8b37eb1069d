// The form that adds a calendar, or connects a known one again. It keeps no draft: its values are secret.

import { Dialog } from "../components/dialog.js";
import { html } from "../components/html.js";
import { Refused } from "../components/problems.js";
import { t } from "../core/language.js";
import { refresh } from "../core/queries.js";
import { upload } from "../core/server.js";
import { useState } from "../vendor/hooks.js";

/** As `call`, without its time limit, since a calendar's server may be slow. */
export const callPatiently = (name, args) =>
  upload(name, {}, JSON.stringify(args)).finally(refresh);

export function CalendarForm({ known, close }) {
  const blank = { name: known?.name ?? "", url: "", user: "", password: "", default: false };
  const [form, setForm] = useState(blank);
  const [refusal, setRefusal] = useState(null);
  const [isBusy, setBusy] = useState(false);

  function onInput({ target: { name, type, checked, value } }) {
    setForm((previous) => ({ ...previous, [name]: type === "checkbox" ? checked : value }));
  }

  function onSubmit(submission) {
    submission.preventDefault();
    connect(form);
  }

  function connect(values) {
    if (isBusy) return;
    setForm(values);
    setBusy(true);
    setRefusal(null);
    const given = Object.fromEntries(Object.entries(values).filter(([, value]) => value));
    callPatiently("calendars/add", given)
      .then(close, setRefusal)
      .finally(() => setBusy(false));
  }

  const field = (name, label, props, className = "full-width") =>
    html`<label class=${className}>
      ${label}
      <input name=${name} value=${form[name]} onInput=${onInput} autocomplete="off" autocapitalize="off"
        spellcheck=${false} ...${props} />
    </label>`;
  const choices = (!known && refusal?.details.names) || [];
  const choice = (name) =>
    html`<button type="button" class="button" onClick=${() => connect({ ...form, name })}>${name}</button>`;
  const title = known ? t("Connect “{name}” again", { name: known.name }) : t("Add a calendar");
  return html`<${Dialog} title=${title} className="editor" holdsText close=${() => close()}>
    <form onSubmit=${onSubmit}>
      ${!known && field("name", t("Name"), { required: true, autofocus: true })}
      ${field("url", t("Address"), { required: true, autofocus: !!known, inputmode: "url" })}
      <p class="hint full-width">
        ${t("The private .ics address of a Google or Outlook calendar, which is shown read-only. Or a CalDAV server, such as iCloud, Fastmail or Nextcloud, with your user name and an app password.")}
      </p>
      ${field("user", t("User name"), { required: !!form.password }, "")}
      ${field("password", t("Password"), { type: "password", autocomplete: "new-password", required: !!form.user }, "")}
      ${
        !known &&
        html`<label class="full-width checkbox-label">
          <input type="checkbox" name="default" checked=${form.default} onInput=${onInput} />
          ${t("Put new events in this calendar")}
        </label>`
      }
      <footer class="full-width">
        <${Refused} refusal=${refusal} />
        ${choices.length > 0 && html`<div class="calendar-choices">${choices.map(choice)}</div>`}
        <button class="button primary" aria-disabled=${isBusy}>${isBusy ? t("Connecting…") : t("Connect")}</button>
      </footer>
    </form>
  <//>`;
}
