// Keeping the page fresh. A chat has no live updates, so it asks, but only while it is in sight.

import { refresh } from "../core/queries.js";
import { call, UNREACHABLE } from "../core/server.js";
import { setState, state } from "../core/state.js";
import { tellModel } from "./calls.js";
import { onHost } from "./host.js";

const SHORTEST_WAIT_MS = 1500;
const LONGEST_WAIT_MS = 10_000;
const SLOWING = 1.2;

let wait = SHORTEST_WAIT_MS;
let timer;
let seen;
let isAsking = false;
let isOnScreen = true;
let isClosed = false;

/** Ask whether anything has changed. While nothing does, it asks less and less often. */
export async function poll() {
  if (isAsking || isClosed) return;
  clearTimeout(timer);
  isAsking = true;
  wait = Math.min(wait * SLOWING, LONGEST_WAIT_MS);
  let offline = false;
  try {
    const { latest, needs_you } = await call("pulse");
    const [before, minute] = [seen, new Date().getMinutes()];
    seen = { book: `${latest} ${needs_you}`, minute };
    if (seen.book !== before?.book) wait = SHORTEST_WAIT_MS;
    // Tasks also become overdue, with no write.
    if (state.offline || seen.book !== before?.book || minute !== before.minute) refresh();
    tellModel();
  } catch (refusal) {
    offline = refusal.code === UNREACHABLE;
  }
  isAsking = false;
  if (offline !== state.offline) setState({ offline });
  timer = setTimeout(pollIfInSight, wait);
}

function pollIfInSight() {
  if (isOnScreen && !document.hidden) poll();
}

function wake() {
  wait = SHORTEST_WAIT_MS;
  if (timer) pollIfInSight();
}

new IntersectionObserver((entries) => {
  isOnScreen = entries.at(-1).isIntersecting;
  wake();
}).observe(document.documentElement);
document.addEventListener("visibilitychange", wake);
document.documentElement.addEventListener("pointerenter", wake);
onHost("ui/resource-teardown", () => {
  isClosed = true;
});
