// Apps that ask to use the book, and what each was allowed.

import { Empty, html, Icon, IconButton } from "../components/basics.js";
import { Dialog, openDialog } from "../components/dialog.js";
import { define } from "../core/commands.js";
import { t } from "../core/language.js";
import { call } from "../core/server.js";
import { isOwner, projectNames, set, state, toggled } from "../core/state.js";
import { explain } from "../core/writes.js";
import { useEffect, useState } from "../vendor/hooks.js";

const WHOLE_BOOK = "none";
/** A request that has only just appeared under the pointer takes no answer. */
const SETTLING_TIME = 600;

const scopeNames = () => ({
  "todo:read": t("Read tasks"),
  "todo:write": t("Add and change tasks"),
  "agenda:read": t("Read the agenda"),
  "agenda:write": t("Add and change events"),
});
const inWords = (scopes) => scopes.map((scope) => scopeNames()[scope]).join(" · ");

/** A request for other scopes is another request, with none of the first one's focus or ticks. */
const keyOf = (app) => `${app.id} ${app.waiting}`;

/** A way to answer about an app, and why the last answer was refused. */
function useAnswer({ id }) {
  const [refusal, setRefusal] = useState(null);
  const answer = (name, args) =>
    call(`apps/${name}`, { id, ...args }).then(({ apps }) => set({ apps }), setRefusal);
  return [answer, refusal && html`<p class="problem" role="alert">${explain(refusal)}</p>`];
}

const Name = ({ app, children }) =>
  html`<header>
    <${Icon} name="plug" />
    <div><strong><bdi>${app.name}</bdi></strong> <code>${app.id}</code></div>
    ${children}
  </header>`;

function Request({ app }) {
  const [scopes, setScopes] = useState(app.waiting);
  const [only, setOnly] = useState(app.project ?? WHOLE_BOOK);
  const [settled, setSettled] = useState(false);
  const [answer, problem] = useAnswer(app);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(true), SETTLING_TIME);
    return () => clearTimeout(timer);
  }, []);
  const mayNarrow = projectNames().length > 0 && scopes.some((it) => it.startsWith("todo:"));
  const box = (scope) =>
    html`<label>
      <input type="checkbox" checked=${scopes.includes(scope)}
        onInput=${() => setScopes(toggled(scopes, scope))} />
      ${scopeNames()[scope]}
    </label>`;
  return html`<fieldset><legend>${t("This app asks to:")}</legend>${app.waiting.map(box)}</fieldset>
    <label class="within" hidden=${!mayNarrow}>
      ${t("Tasks of")}
      <select value=${only} onInput=${(event) => setOnly(event.target.value)}>
        <option value=${WHOLE_BOOK}>${t("The whole book")}</option>
        ${projectNames().map((name) => html`<option value=${name}>${name}</option>`)}
      </select>
    </label>
    <p class="hint">${t("An app chooses its own name and id. Allow only one that you started.")}</p>
    ${problem}
    <div class="answers">
      <button class="button" disabled=${!settled} onClick=${() => answer("deny")}>${t("Deny")}</button>
      <button class="button primary" disabled=${!settled || !scopes.length}
        onClick=${() => answer("allow", { scopes, only })}>${t("Allow")}</button>
    </div>`;
}

/** The first request, in the corner. It takes no focus, and has no key. */
export function AppPrompt() {
  const [putOff, setPutOff] = useState([]);
  const [app, ...others] = state.apps.filter(
    (it) => it.waiting.length && !putOff.includes(keyOf(it)),
  );
  if (!app || state.dialogs.some(({ Component }) => Component === Apps)) return null;
  const later = () => setPutOff([...putOff, ...[app, ...others].map(keyOf)]);
  return html`<section class="reminder app" aria-label=${t("An app asks for access")}>
    <div role="alert">
      <${Name} app=${app}><${IconButton} icon="x" label=${t("Later")} onClick=${later} /><//>
    </div>
    <${Request} key=${keyOf(app)} app=${app} />
    ${others.length > 0 && html`<button class="link" onClick=${showApps}>${t("and {n} more", { n: others.length })}</button>`}
  </section>`;
}

function Known({ app }) {
  const [answer, problem] = useAnswer(app);
  const fact = (name, value) => value && html`<dt>${name}</dt><dd>${value}</dd>`;
  const isAllowed = app.scopes.length > 0;
  const isAnswered = isAllowed || app.denied.length > 0;
  return html`<article class="app" aria-label=${app.id}>
    <${Name} app=${app}>
      ${isAnswered && html`<button class="button" onClick=${() => answer("revoke")}>${isAllowed ? t("Revoke") : t("Forget")}</button>`}
    <//>
    <dl>
      ${fact(t("Allowed"), inWords(app.scopes))}
      ${isAllowed && fact(t("Tasks of"), app.project ?? t("The whole book"))}
      ${fact(t("Denied"), inWords(app.denied))}
    </dl>
    ${problem} ${app.waiting.length > 0 && html`<${Request} key=${keyOf(app)} app=${app} />`}
  </article>`;
}

function Apps({ close }) {
  // The second half of a double click would land on the next app.
  const onlyOnce = (event) => event.detail > 1 && event.stopPropagation();
  return html`<${Dialog} title=${t("Apps")} close=${close}>
    <div class="apps" tabindex="0" autofocus onClickCapture=${onlyOnce}>
      ${state.apps.map((app) => html`<${Known} key=${app.id} app=${app} />`)}
      ${
        !state.apps.length &&
        html`<${Empty} icon="plug" title=${t("No app has access")}>
          <p>${t("When a program asks to use your book, you answer here.")}</p>
        <//>`
      }
    </div>
  <//>`;
}

const showApps = () => openDialog(Apps);

define("settings", [{ label: () => t("Apps"), icon: "plug", when: isOwner, run: showApps }]);
