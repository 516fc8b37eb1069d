// Telling the person that something needs them: in the tab's title, and with a card in the corner.
// The desktop notification is the server's, as for reminders, so that it rings once.

import { Icon } from "../components/basics.js";
import { html } from "../components/html.js";
import { shortened, t } from "../core/language.js";
import { go } from "../core/route.js";
import { call } from "../core/server.js";
import { preferences, redraw, setPreferences, state } from "../core/state.js";
import { FIRST_PAGE, useInboxQuery } from "../inbox/items.js";
import { needInWords } from "../inbox/need.js";
import { versionOf } from "../tasks/verdicts.js";
import { useLayoutEffect } from "../vendor/hooks.js";

const HIDDEN_CHECK_MS = 20_000;

/** The items that need no card. Those that wait when the board opens are among them. */
let known = null;

function showCountInTitle(count) {
  document.title = count > 0 ? `(${count}) duebook` : "duebook";
}

/** A hidden tab has no live stream, and its title is all that the person sees of it. */
async function checkWhileHidden() {
  if (!document.hidden) return;
  const overview = await call("overview").catch(() => null);
  if (overview && document.hidden) showCountInTitle(overview.needs_you);
}

/** Keep the count of the overview in the tab's title. */
export function useNeedsYouCount(overview) {
  useLayoutEffect(() => {
    if (!overview) return;
    const count = overview.needs_you;
    showCountInTitle(count);
    if (!count) known = new Set();
    if (count > 0 && !preferences.hasBeenNeeded) setPreferences({ hasBeenNeeded: true });
    const timer = setInterval(checkWhileHidden, HIDDEN_CHECK_MS);
    return () => clearInterval(timer);
  }, [overview]);
}

/** One card for all the items that have come since the person last saw the inbox. */
export function Arrivals() {
  const tasks = useInboxQuery(FIRST_PAGE).data?.needing;
  if (!tasks) return null;
  known ??= new Set(tasks.map((task) => versionOf(task)));
  const isInSight = (task) => state.route[0] === "inbox" || state.opened === task.id;
  for (const task of tasks.filter(isInSight)) known.add(versionOf(task));
  const [first, ...others] = tasks.filter((task) => !known.has(versionOf(task)));
  if (!first) return null;

  function dismiss() {
    for (const task of tasks) known.add(versionOf(task));
    redraw();
  }

  return html`<div class="notification arrival" role="status">
    <${Icon} name="inbox" />
    <div>
      <strong>${shortened(first.question?.text ?? first.text)}</strong>
      <p>${needInWords(first)}${others.length > 0 && ` · ${t("and {n} more", { n: others.length })}`}</p>
      <button class="button" onClick=${() => go("inbox")}>${t("Show")}</button>
      <button class="button" onClick=${dismiss}>${t("Dismiss")}</button>
    </div>
  </div>`;
}
