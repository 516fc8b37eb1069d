// What the tool call that the page came with asks it to show.

import { t } from "../core/language.js";
import { go } from "../core/route.js";
import { redraw } from "../core/state.js";
import { onHost } from "./host.js";
import { poll } from "./polling.js";

/** As `mcp/app_tools.py` writes it. */
const ADDRESS_LINE = /\nFor the page: (\{.*\})/;

export const outcome = {
  /** `{list}`, null for the inbox, with a filing's `first` task, `count`, `revision` and `at`. */
  wanted: null,
  /** Why the call has nothing to show. */
  problem: null,
};
let lastAddress;
let isSettled = false;

/** With no `list`, it is the latest one. */
export async function show(wanted) {
  isSettled = true;
  await poll();
  outcome.wanted = wanted;
  go();
}

/** Some hosts also send the results of the page's own calls, which have no address. */
function fail(problem) {
  if (isSettled) return;
  outcome.problem = problem;
  redraw();
}

onHost("ui/notifications/tool-result", ({ content = [] }) => {
  const text = content[0]?.text ?? "";
  const [, address] = text.match(ADDRESS_LINE) ?? [];
  if (!address) return fail(text || t("The call gave no result."));
  if (address !== lastAddress) show(JSON.parse(address));
  lastAddress = address;
});
onHost("ui/notifications/tool-cancelled", () => fail(t("The call was cancelled.")));
