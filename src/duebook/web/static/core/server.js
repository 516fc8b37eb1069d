// The only module that reaches the server.

import { forgetDrafts } from "./drafts.js";

const TOKEN_KEY = "duebook.token";
const SILENCE_LIMIT_MS = 40_000; // the server sends a heartbeat every 15 seconds
const REPLY_LIMIT_MS = 30_000;
export const RETRY_DELAY_MS = 1000;

export const UNREACHABLE = "SERVER_UNREACHABLE";
export const FILE_UNREADABLE = "FILE_UNREADABLE";
export const SIGNED_OUT = "UNAUTHORIZED";

export class Refusal extends Error {
  /** `details` holds the values that its sentence needs. */
  constructor(code, message, details) {
    super(message);
    this.code = code;
    this.details = details ?? {};
  }
}

/** `fetch` reports an unreadable file as a network error, so the file is tried first. */
async function checkReadable(file) {
  try {
    await file.slice(0, 1).text();
  } catch (error) {
    throw new Refusal(FILE_UNREADABLE, error.message);
  }
}

async function request(path, options) {
  const token = localStorage.getItem(TOKEN_KEY);
  const headers = {
    "Content-Type": "application/json",
    Authorization: `Bearer ${token}`,
    "Duebook-Zone": Intl.DateTimeFormat().resolvedOptions().timeZone,
  };
  if (options.body instanceof File) await checkReadable(options.body);
  const reply = await fetch(`api/${path}`, { headers, ...options });
  if (reply.ok) return reply;
  const { code, message, details } = await reply.json();
  throw new Refusal(code, message, details);
}

const asRefusal = (error) =>
  error instanceof Refusal ? error : new Refusal(UNREACHABLE, error.message);

async function post(path, body, signal) {
  try {
    const reply = await request(path, { method: "POST", body, signal });
    return await reply.json();
  } catch (error) {
    throw asRefusal(error);
  }
}

let send = (name, args, signal) => post(name, JSON.stringify(args), signal);

/** Where the page has no network, as in a chat, `carrier(name, args, signal)` takes its calls. */
export function sendCallsThrough(carrier) {
  send = (...all) => carrier(...all).catch((error) => Promise.reject(asRefusal(error)));
}

/** Run a command of the book. It gives the result, or throws a `Refusal`. */
export const call = (name, args = {}) => send(name, args, AbortSignal.timeout(REPLY_LIMIT_MS));

function withQuery(name, args) {
  const given = Object.entries(args).filter(([, value]) => value);
  return `${name}?${new URLSearchParams(given)}`;
}

/** As `call`, for the routes whose body is a file. */
export const upload = (name, args, file, signal) => post(withQuery(name, args), file, signal);

/** As `upload`, for a reply that is a stream of events. Each goes to `handlers[event](data)`. */
export async function uploadAndListen(name, args, body, handlers, signal) {
  await readStream(withQuery(name, args), handlers, { method: "POST", body, signal }).catch(
    (error) => {
      throw asRefusal(error);
    },
  );
}

export const hasToken = () => localStorage.getItem(TOKEN_KEY) !== null;

/** Sign in with a token, or with the one-time code of a link. */
export async function signIn(code) {
  localStorage.setItem(TOKEN_KEY, (await call("sign-in", { code })).token);
}

/** Sign this browser out. What the person had typed goes too. */
export function forgetToken() {
  forgetDrafts();
  localStorage.removeItem(TOKEN_KEY);
}

/**
 * Call `handlers[event](data)` for each live event, and `handlers.lost(refusal)` when the stream
 * breaks. A hidden tab closes its stream, since a browser allows a server only six connections.
 */
export async function listen(handlers) {
  while (hasToken()) {
    const stop = new AbortController();
    document.addEventListener("visibilitychange", () => stop.abort(), { signal: stop.signal });
    const stopped = new Promise((resolve) => stop.signal.addEventListener("abort", resolve));
    if (!document.hidden) {
      const lost = (error) => {
        if (!stop.signal.aborted) handlers.lost(asRefusal(error));
      };
      const ended = () => lost(new Error("The stream ended."));
      await readStream("live", handlers, { signal: stop.signal }).then(ended, lost);
      setTimeout(() => stop.abort(), RETRY_DELAY_MS);
    }
    await stopped;
  }
}

async function readStream(path, handlers, options) {
  // After the computer has slept, a dead connection can look open indefinitely.
  const silence = new AbortController();
  let unread = "";
  const signal = AbortSignal.any([options.signal, silence.signal]);
  const reply = await request(path, { ...options, signal });
  const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
  while (true) {
    const timer = setTimeout(() => silence.abort(), SILENCE_LIMIT_MS);
    const { value, done } = await reader.read().finally(() => clearTimeout(timer));
    if (done) return;
    const messages = (unread + value).split(/\r?\n\r?\n/);
    unread = messages.pop();
    for (const message of messages) {
      const [, event, data] = message.match(/event: (\w+)\s+data: (.*)/s) ?? [];
      handlers[event]?.(JSON.parse(data));
    }
  }
}
