// Signing in and out, and staying in step with the server in between.

import { html } from "../components/basics.js";
import { t } from "../core/language.js";
import { refresh } from "../core/queries.js";
import * as server from "../core/server.js";
import { set, state } from "../core/state.js";

/** Starting afresh leaves nothing of the book in the page. */
function leave() {
  server.forgetToken();
  location.reload();
}

export function signOut() {
  sessionStorage.clear();
  server.call("sign-out").then(leave, leave);
}

export function connect() {
  if (!server.hasToken() || state.signedIn) return;
  set({ signedIn: true });
  server.listen({
    revision() {
      set({ away: false });
      refresh();
    },
    reminders: (reminders) => set({ reminders }),
    apps: (apps) => set({ apps }),
    lost: ({ code }) =>
      code === server.SIGNED_OUT || !server.hasToken() ? leave() : set({ away: true }),
  });
}

const signIn = (code) =>
  server.signIn(code).catch((refusal) => set({ signInProblem: refusal.message }));

/** Trade the one-time code of a sign-in link for a token, and take it out of the address. */
export async function followLink() {
  const code = new URLSearchParams(location.hash.slice(1)).get("code");
  if (!code) return;
  history.replaceState(null, "", location.pathname);
  await signIn(code);
}

export function SignIn() {
  function onSubmit(event) {
    event.preventDefault();
    signIn(event.target.elements.token.value).then(connect);
  }
  return html`<main class="sign-in">
    <img src="static/icon.svg" alt="" width="44" height="44" />
    <h1>duebook</h1>
    <p>${t("To sign in, run this in a terminal:")}</p>
    <code class="command">duebook open</code>
    <form onSubmit=${onSubmit}>
      <input name="token" type="password" required autocomplete="off" aria-label=${t("Token")}
        placeholder=${t("Or paste a token")} />
      <button class="button primary">${t("Sign in")}</button>
    </form>
    ${state.signInProblem && html`<p class="problem" role="alert">${state.signInProblem}</p>`}
  </main>`;
}
