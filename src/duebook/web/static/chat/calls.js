// The board's calls as tool calls, and telling the model what the person changed.

import { call, Refusal, sendCallsThrough } from "../core/server.js";
import { hostContext, offer, onHost, request } from "./host.js";

const WRITTEN_KEY = "duebook.written";
/** More than the model is told of. */
const REVISIONS_KEPT = 100;

let telling = Promise.resolve();
let isTold = true;

async function callTool(name, args, signal) {
  const zone = hostContext.timeZone ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
  // Every write has a `request_id`, by which it happens once: see `requests.js`.
  const tool = args.request_id ? "board_write" : "board_read";
  const params = { name: tool, arguments: JSON.parse(JSON.stringify({ name, args, zone })) };
  const { content, isError } = await request("tools/call", params, signal);
  const reply = JSON.parse(content[0].text);
  if (isError) throw new Refusal(reply.code, reply.message, reply.details);
  if (args.request_id && reply.revision) noteWritten(reply.revision);
  return reply;
}

const written = () => JSON.parse(localStorage.getItem(WRITTEN_KEY)) ?? [];

function noteWritten(revision) {
  const all = [...new Set([...written(), revision])];
  localStorage.setItem(WRITTEN_KEY, JSON.stringify(all.slice(-REVISIONS_KEPT)));
  isTold = false;
  tellModel();
}

/** Each update replaces the one before, so it has all the changes. A lost one is made up for. */
export function tellModel() {
  telling = telling.then(async () => {
    if (isTold) return;
    isTold = true;
    try {
      const text = await call("for-the-model", { numbers: written() });
      offer("ui/update-model-context", { content: [{ type: "text", text }] });
    } catch {
      isTold = false;
    }
  });
  return telling;
}

sendCallsThrough(callTool);
onHost("ui/resource-teardown", () => telling);
