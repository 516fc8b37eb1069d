// The only module that reaches the server. Another host for the page replaces this one.

const TOKEN = "duebook.token";
const SILENCE_LIMIT = 40_000; // the server sends a heartbeat every 15 seconds
const RETRY_AFTER = 1000;

export const AWAY = "SERVER_AWAY";
export const SIGNED_OUT = "UNAUTHORIZED";

export class Refusal extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

async function request(path, options) {
  const token = localStorage.getItem(TOKEN);
  const headers = { "Content-Type": "application/json", Authorization: `Bearer ${token}` };
  const reply = await fetch(`api/${path}`, { headers, ...options });
  if (reply.ok) return reply;
  const { code, message } = await reply.json();
  throw new Refusal(code, message);
}

const asRefusal = (error) => (error instanceof Refusal ? error : new Refusal(AWAY, error.message));

/** Run a command of the book. It gives the result, or throws a `Refusal`. */
export async function call(name, args = {}) {
  try {
    return await (await request(name, { method: "POST", body: JSON.stringify(args) })).json();
  } catch (error) {
    throw asRefusal(error);
  }
}

export const hasToken = () => localStorage.getItem(TOKEN) !== null;

/** With the code of a link, or a token. */
export async function signIn(code) {
  localStorage.setItem(TOKEN, (await call("sign-in", { code })).token);
}

export function forgetToken() {
  localStorage.removeItem(TOKEN);
}

/**
 * Call `on[event](data)` for each event of the server, and `on.lost(refusal)` when a stream breaks.
 * A hidden tab lets go of its stream, since a browser allows a server only six connections.
 */
export async function listen(on) {
  while (hasToken()) {
    const stop = new AbortController();
    document.addEventListener("visibilitychange", () => stop.abort(), { signal: stop.signal });
    const stopped = new Promise((resolve) => stop.signal.addEventListener("abort", resolve));
    if (!document.hidden) {
      await readStream(on, stop.signal).catch(
        (it) => stop.signal.aborted || on.lost(asRefusal(it)),
      );
      setTimeout(() => stop.abort(), RETRY_AFTER);
    }
    await stopped;
  }
}

async function readStream(on, signal) {
  // After sleep a dead connection can look open for ever.
  const silence = new AbortController();
  let timer;
  let unread = "";
  const reply = await request("live", { signal: AbortSignal.any([signal, silence.signal]) });
  const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
  for (;;) {
    timer = setTimeout(() => silence.abort(), SILENCE_LIMIT);
    const { value, done } = await reader.read().finally(() => clearTimeout(timer));
    if (done) throw new Error("The stream ended.");
    const messages = (unread + value).split(/\r?\n\r?\n/);
    unread = messages.pop();
    for (const message of messages) {
      const [, event, data] = message.match(/event: (\w+)\s+data: (.*)/s) ?? [];
      on[event]?.(JSON.parse(data));
    }
  }
}
