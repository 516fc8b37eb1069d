// A small host of MCP Apps. `callTool` is the test's way to a real MCP client.

window.host = {
  /** Every message from the page. */
  heard: [],
  /** The replies to this many writes are lost. */
  writesToLose: 0,
  isAway: false,
};

const frame = () => document.querySelector("iframe");
host.send = (message) => frame().contentWindow.postMessage({ jsonrpc: "2.0", ...message }, "*");

const ANSWERS = {
  "ui/initialize": () => ({
    protocolVersion: "2026-01-26",
    hostInfo: { name: "test host", version: "1" },
    hostCapabilities: host.capabilities,
    hostContext: host.context,
  }),
  async "tools/call"(params) {
    if (host.isAway) throw new Error("Not connected");
    const result = JSON.parse(await callTool(params));
    if (params.name === "board_write" && host.writesToLose-- > 0) throw new Error("Timed out");
    host.send({ method: "ui/notifications/tool-result", params: result });
    return result;
  },
};
const EXTRAS = {
  "ui/update-model-context": () => ({}),
  "ui/open-link": () => ({}),
  "ui/set-view-state"({ state }) {
    host.viewState = state;
    return {};
  },
  "ui/request-display-mode"({ mode }) {
    frame().style.height = mode === "fullscreen" ? "100vh" : host.inlineHeight;
    return { mode };
  },
};

addEventListener("message", async ({ source, data }) => {
  if (source !== frame()?.contentWindow) return;
  const { id, method, params } = data;
  host.heard.push(data);
  if (method === "ui/notifications/initialized") {
    if (host.outcome) host.send(host.outcome);
  } else if (method === "ui/notifications/size-changed") {
    host.inlineHeight = `${params.height}px`;
    frame().style.height = host.inlineHeight;
  } else if (method && id !== undefined) {
    const answer = ANSWERS[method] ?? (host.isBare ? null : EXTRAS[method]);
    try {
      if (!answer) throw new Error("Method not found");
      host.send({ id, result: await answer(params) });
    } catch ({ message }) {
      host.send({ id, error: { code: -32000, message } });
    }
  }
});

/** The strictest sandbox that a host may give: no origin, storage, forms, images or network. */
host.show = ({ page, ...settings }) => {
  Object.assign(host, settings, { heard: [] });
  host.context = { ...host.context, viewState: host.viewState };
  const policy = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'";
  const meta = `<meta http-equiv="Content-Security-Policy" content="${policy}">`;
  const made = Object.assign(document.createElement("iframe"), { title: "duebook" });
  made.sandbox = "allow-scripts";
  made.style = "display: block; width: 100%; border: 0";
  made.height = host.context.containerDimensions?.height ?? 150;
  made.srcdoc = page.replace("<head>", `<head>${meta}`);
  document.querySelector("#message").replaceChildren(made);
};
