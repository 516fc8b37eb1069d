"""The list inside a chat: its size, a plan of 200 tasks drawn, and the cost of staying fresh."""

import json
import statistics

from benchmarks.harness import DESCRIPTION, fill, median_ms, print_table, scratch_machine, title
from duebook.mcp.app_page import page_html, page_script
from tests.support.browser import chromium
from tests.support.chat_host import RENDERS_APPS, ChatHost, as_sent

TASKS, OTHER_TASKS, REPEATS = 200, 10_000, 15

# In the page's frame, `drawn` gives the times up to the end of the frame that paints all rows.
WATCH = f"""
let [toldAt, answeredAt] = [];
addEventListener("message", ({{ data }}) => {{
  if (data.params?.content?.[0].text.includes("For the page")) toldAt = performance.now();
  if (data.result?.content?.[0].text.includes('"sections"')) answeredAt ??= performance.now();
}});
window.drawn = (async () => {{
  const rows = document.getElementsByClassName("row");
  while (rows.length < {TASKS}) await new Promise(requestAnimationFrame);
  await new Promise((resolve) => setTimeout(resolve));
  return [answeredAt, toldAt, 0].map((start) => performance.now() - start);
}})();
"""


def draw(host, filed):
    with host.page.expect_event("frameattached"):
        host.show(filed, containerDimensions={"height": 640})
    host.page.wait_for_function("host.heard.length")
    return host.frame.evaluate("drawn")


def listing_bytes(agent):
    tools = [as_sent(tool) for tool in agent.tools()]
    return len(json.dumps({"tools": tools}, separators=(",", ":")).encode())


def main():
    with chromium() as browser, scratch_machine() as machine:
        fill(machine.open(real_time=True), OTHER_TASKS)
        agent = machine.agent(**RENDERS_APPS)
        host = ChatHost(browser, machine, agent, viewport={"width": 760, "height": 800})
        host.html = host.html.replace("<head>", f"<head><script>{WATCH}</script>")
        plan = [
            {"text": title(n), "group": f"Step {n // 10}", "description": DESCRIPTION}
            for n in range(TASKS)
        ]
        filed = host.call("backlog_add", tasks=plan, list="Plan", create_list=True)
        times = zip(*(draw(host, filed) for _ in range(REPEATS)), strict=True)
        rows, whole, loaded = (float(statistics.median(each)) for each in times)
        host.page.close()
        poll = median_ms(lambda _: agent.call("board_read", name="pulse"), 200)
        measures = [
            ["The page as it is sent (kB)", len(page_html().encode()) / 1000, 150],
            ["Its script, unpacked (kB)", len(page_script().encode()) / 1000, ""],
            [f"{TASKS} tasks painted, from the tool's result (ms)", whole, 200],
            ["The same, from the arrival of their data (ms)", rows, ""],
            ["The same, from the creation of the frame (ms)", loaded, ""],
            ["A poll that finds nothing new (ms)", poll, ""],
            ["`tools/list` without the extension (bytes)", listing_bytes(machine.agent()), 9000],
            ["`tools/list` with it (bytes)", listing_bytes(agent), ""],
        ]
    print_table(["The list in a chat", "Median", "Aim"], measures)


if __name__ == "__main__":
    main()
