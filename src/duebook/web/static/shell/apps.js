// Apps that ask to use the book, and what each was allowed.

import { definition, Icon, IconButton } from "../components/basics.js";
import { Dialog, openDialog } from "../components/dialog.js";
import { html } from "../components/html.js";
import { EmptyState } from "../components/page.js";
import { Refused } from "../components/problems.js";
import { useIsSteady } from "../components/steady.js";
import { defineCommands } from "../core/commands.js";
import { t } from "../core/language.js";
import { call } from "../core/server.js";
import { isOwner, projectNames, setState, state, toggled } from "../core/state.js";
import { useState } from "../vendor/hooks.js";

const WHOLE_BOOK = "none";

const scopeNames = () => ({
  "todo:read": t("Read tasks"),
  "todo:write": t("Add and change tasks"),
  "agenda:read": t("Read the agenda"),
  "agenda:write": t("Add and change events"),
});
const scopesInWords = (scopes) => scopes.map((scope) => scopeNames()[scope]).join(" · ");

/** The key includes the scopes, so a changed request starts with no focus and fresh checkboxes. */
const requestKey = (app) => `${app.id} ${app.waiting}`;

/** Give `[answer, problem]`: a function that sends an answer, and the last refusal, if any. */
function useAnswer({ id }) {
  const [refusal, setRefusal] = useState(null);
  const answer = (name, args) =>
    call(`apps/${name}`, { id, ...args }).then(({ apps }) => setState({ apps }), setRefusal);
  return [answer, html`<${Refused} refusal=${refusal} />`];
}

const AppHeader = ({ app, children }) =>
  html`<header>
    <${Icon} name="plug" />
    <div><strong><bdi>${app.name}</bdi></strong> <code>${app.id}</code></div>
    ${children}
  </header>`;

function AccessRequest({ app }) {
  const [scopes, setScopes] = useState(app.waiting);
  const [project, setProject] = useState(app.project ?? WHOLE_BOOK);
  const canAnswer = useIsSteady(requestKey(app), null);
  const [answer, problem] = useAnswer(app);
  const canLimitToProject =
    projectNames().length > 0 && scopes.some((scope) => scope.startsWith("todo:"));
  const checkbox = (scope) =>
    html`<label>
      <input type="checkbox" checked=${scopes.includes(scope)}
        onInput=${() => setScopes(toggled(scopes, scope))} />
      ${scopeNames()[scope]}
    </label>`;
  return html`<fieldset><legend>${t("This app asks to:")}</legend>${app.waiting.map(checkbox)}</fieldset>
    <label class="project-limit" hidden=${!canLimitToProject}>
      ${t("Tasks in")}
      <select value=${project} onInput=${(event) => setProject(event.target.value)}>
        <option value=${WHOLE_BOOK}>${t("The whole book")}</option>
        ${projectNames().map((name) => html`<option value=${name}>${name}</option>`)}
      </select>
    </label>
    <p class="hint">${t("An app chooses its own name and id. Allow only one that you started.")}</p>
    ${problem}
    <div class="answers">
      <button class="button" disabled=${!canAnswer} onClick=${() => answer("deny")}>${t("Deny")}</button>
      <button class="button primary" disabled=${!canAnswer || !scopes.length}
        onClick=${() => answer("allow", { scopes, only: project })}>${t("Allow")}</button>
    </div>`;
}

/** The first request, in the corner. It takes no focus, and has no shortcut. */
export function AppPrompt() {
  const [postponed, setPostponed] = useState([]);
  const [app, ...others] = state.apps.filter(
    (candidate) => candidate.waiting.length && !postponed.includes(requestKey(candidate)),
  );
  if (!app || state.dialogs.some(({ Component }) => Component === Apps)) return null;
  const postpone = () => setPostponed([...postponed, ...[app, ...others].map(requestKey)]);
  const showOthers = html`<button class="link" onClick=${showApps}>
    ${t("and {n} more", { n: others.length })}
  </button>`;
  return html`<section class="notification app" aria-label=${t("An app asks for access")}>
    <div role="alert">
      <${AppHeader} app=${app}><${IconButton} icon="x" label=${t("Later")} onClick=${postpone} /><//>
    </div>
    <${AccessRequest} key=${requestKey(app)} app=${app} />
    ${others.length > 0 && showOthers}
  </section>`;
}

function AppAccess({ app }) {
  const [answer, problem] = useAnswer(app);
  const isAllowed = app.scopes.length > 0;
  const isAnswered = isAllowed || app.denied.length > 0;
  const revokeButton = html`<button class="button" onClick=${() => answer("revoke")}>
    ${isAllowed ? t("Revoke") : t("Forget")}
  </button>`;
  return html`<article class="app" aria-label=${app.id}>
    <${AppHeader} app=${app}>
      ${isAnswered && revokeButton}
    <//>
    <dl>
      ${definition(t("Allowed"), scopesInWords(app.scopes))}
      ${isAllowed && definition(t("Tasks in"), app.project ?? t("The whole book"))}
      ${definition(t("Denied"), scopesInWords(app.denied))}
    </dl>
    ${problem} ${app.waiting.length > 0 && html`<${AccessRequest} key=${requestKey(app)} app=${app} />`}
  </article>`;
}

function Apps({ close }) {
  // The second half of a double click would land on the next app.
  function ignoreDoubleClick(event) {
    if (event.detail > 1) event.stopPropagation();
  }
  return html`<${Dialog} title=${t("Apps")} close=${close}>
    <div class="apps" tabindex="0" autofocus onClickCapture=${ignoreDoubleClick}>
      ${state.apps.map((app) => html`<${AppAccess} key=${app.id} app=${app} />`)}
      ${
        !state.apps.length &&
        html`<${EmptyState} icon="plug" title=${t("No app has access")}>
          <p>${t("When a program asks to use your book, you answer here.")}</p>
        <//>`
      }
    </div>
  <//>`;
}

const showApps = () => openDialog(Apps);

defineCommands("settings", [
  { label: () => t("Apps"), icon: "plug", when: isOwner, run: showApps },
]);
