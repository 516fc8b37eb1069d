// The chat's host, which MCP Apps reaches by JSON-RPC over `postMessage`.

const waiting = new Map();
const listeners = new Map([["ping", []]]);
let lastId = 0;

const post = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");

export const notify = (method, params = {}) => post({ method, params });

/** Give the host's result. It throws if the host refuses, or when `signal` ends the wait. */
export function request(method, params, signal) {
  lastId += 1;
  const id = lastId;
  post({ id, method, params });
  return new Promise((resolve, reject) => {
    waiting.set(id, ({ result, error }) =>
      error ? reject(new Error(error.message)) : resolve(result),
    );
    signal?.addEventListener("abort", () => reject(signal.reason));
  }).finally(() => waiting.delete(id));
}

/** As `request`, for what a host need not offer. It gives nothing if this one does not. */
export const offer = (method, params) => request(method, params).catch(() => {});

/** Call `listener(params)` at each such notification or request. A request waits for it. */
export function onHost(method, listener) {
  listeners.set(method, [...(listeners.get(method) ?? []), listener]);
}

addEventListener("message", async ({ source, data }) => {
  if (source !== parent || data?.jsonrpc !== "2.0") return;
  const { id, method, params = {} } = data;
  if (!method) return waiting.get(id)?.(data);
  await Promise.all(listeners.get(method)?.map((listener) => listener(params)) ?? []);
  if (id === undefined) return;
  const error = { code: -32601, message: "Method not found" };
  post(listeners.has(method) ? { id, result: {} } : { id, error });
});

const host = await request("ui/initialize", {
  protocolVersion: "2026-01-26",
  appInfo: { name: "duebook", version: "1" },
  appCapabilities: { availableDisplayModes: ["inline", "fullscreen"] },
});

export const hostCapabilities = host.hostCapabilities ?? {};
export const hostContext = host.hostContext ?? {};
