// Signing in and out, and listening for live updates while signed in.

import { html } from "../components/html.js";
import { Refused } from "../components/problems.js";
import { t } from "../core/language.js";
import { refresh } from "../core/queries.js";
import * as server from "../core/server.js";
import { setState, state } from "../core/state.js";

/** The reload clears the book's data from the page. */
function forgetTokenAndReload() {
  server.forgetToken();
  location.reload();
}

export function signOut() {
  server.call("sign-out").then(forgetTokenAndReload, forgetTokenAndReload);
}

export function connect() {
  if (!server.hasToken() || state.signedIn) return;
  setState({ signedIn: true });
  server.listen({
    revision() {
      setState({ offline: false });
      refresh();
    },
    inbox: refresh, // a claim lapses with no revision
    calendars: refresh, // and so a calendar fails, or recovers
    reminders: (reminders) => setState({ reminders }),
    apps: (apps) => setState({ apps }),
    shares: (shares) => setState({ shares }),
    lost({ code }) {
      if (code === server.SIGNED_OUT || !server.hasToken()) forgetTokenAndReload();
      else setState({ offline: true });
    },
  });
}

const signIn = (code) =>
  server.signIn(code).catch((refusal) => setState({ signInProblem: refusal }));

/** Exchange the one-time code of a sign-in link for a token, and take it out of the address. */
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
    <${Refused} refusal=${state.signInProblem} />
  </main>`;
}
