// Written by `duebook connect opencode`, and removed by its --remove.
import { execFile } from "node:child_process";

const { tools, prime } = SETTINGS;

const briefing = (session, cwd) =>
  new Promise((resolve) => {
    const [program, ...rest] = [...prime, "--session", session];
    execFile(program, rest, { cwd, timeout: 20000 }, (_, text) => resolve(text)).stdin.end();
  });

export const Duebook = async ({ directory }) => {
  // Kept until a compaction, so that the model's prompt cache stays valid.
  const briefings = new Map();
  return {
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      if (new RegExp(tools).test(`mcp_${tool}`)) args.session ||= sessionID;
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (!prime || !sessionID) return;
      if (!briefings.has(sessionID)) briefings.set(sessionID, briefing(sessionID, directory));
      const text = await briefings.get(sessionID);
      if (text) system.push(text);
    },
    event: async ({ event }) => {
      if (event.type === "session.compacted") briefings.delete(event.properties.sessionID);
    },
  };
};
