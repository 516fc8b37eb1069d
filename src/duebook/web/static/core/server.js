// The only module that reaches the server. Another host for the page replaces this one.

const TOKEN = "duebook.token";
const SILENCE_LIMIT = 40_000; // the server sends a heartbeat every 15 seconds
const RETRY_AFTER = 1000;

export const AWAY = "SERVER_AWAY";
export const UNREADABLE = "FILE_UNREADABLE";
export const SIGNED_OUT = "UNAUTHORIZED";

export class Refusal extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

async function request(path, options) {
  const token = localStorage.getItem(TOKEN);
  const headers = {
    "Content-Type": "application/json",
    Authorization: `Bearer ${token}`,
    "Duebook-Zone": Intl.DateTimeFormat().resolvedOptions().timeZone,
  };
  // Left to `fetch`, this would look like a server that is away.
  if (options.body instanceof File) {
    await options.body
      .slice(0, 1)
      .text()
      .catch((error) => {
        throw new Refusal(UNREADABLE, error.message);
      });
  }
  const reply = await fetch(`api/${path}`, { headers, ...options });
  if (reply.ok) return reply;
  const { code, message } = await reply.json();
  throw new Refusal(code, message);
}

const asRefusal = (error) => (error instanceof Refusal ? error : new Refusal(AWAY, error.message));

async function post(path, body, signal) {
  try {
    return await (await request(path, { method: "POST", body, signal })).json();
  } catch (error) {
    throw asRefusal(error);
  }
}

/** Run a command of the book. It gives the result, or throws a `Refusal`. */
export const call = (name, args = {}) => post(name, JSON.stringify(args));

const withQuery = (name, args) =>
  `${name}?${new URLSearchParams(Object.entries(args).filter(([, value]) => value))}`;

/** As `call`, for the routes whose body is a file. */
export const upload = (name, args, file, signal) => post(withQuery(name, args), file, signal);

/** As `upload`, where the answer is events for `on`. */
export async function follow(name, args, body, on, signal) {
  await readStream(withQuery(name, args), on, { method: "POST", body, signal }).catch((error) => {
    throw asRefusal(error);
  });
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
      const lost = (error) => stop.signal.aborted || on.lost(asRefusal(error));
      const ended = () => lost(new Error("The stream ended."));
      await readStream("live", on, { signal: stop.signal }).then(ended, lost);
      setTimeout(() => stop.abort(), RETRY_AFTER);
    }
    await stopped;
  }
}

async function readStream(path, on, options) {
  // After sleep a dead connection can look open for ever.
  const silence = new AbortController();
  let timer;
  let unread = "";
  const signal = AbortSignal.any([options.signal, silence.signal]);
  const reply = await request(path, { ...options, signal });
  const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
  for (;;) {
    timer = setTimeout(() => silence.abort(), SILENCE_LIMIT);
    const { value, done } = await reader.read().finally(() => clearTimeout(timer));
    if (done) return;
    const messages = (unread + value).split(/\r?\n\r?\n/);
    unread = messages.pop();
    for (const message of messages) {
      const [, event, data] = message.match(/event: (\w+)\s+data: (.*)/s) ?? [];
      on[event]?.(JSON.parse(data));
    }
  }
}
