"""The board in Chromium, with 10,000 tasks in one list, and a picture of 300."""

import random
import statistics
import time

import psutil

from benchmarks.harness import Wire, fill, print_table, scratch_machine
from tests.support.browser import chromium, go, open_page, sign_in
from tests.support.machine import DUEBOOK
from tests.support.server import Server

TASKS, REPEATS, IDLE_SECONDS = 10_000, 15, 20
IN_PICTURE, PER_STEP = 300, 30

# `shown(text)` gives the time of the frame that first draws a row with that text.
WATCH = """
const frame = () => new Promise(requestAnimationFrame);
window.shown = async (text) => {
  const titles = () => [...document.querySelectorAll(".row .title")];
  while (!titles().some((title) => title.textContent.includes(text))) await frame();
  document.body.offsetHeight;
  return Date.now();
};
window.firstRows = shown("Tidy").then((at) => at - performance.timeOrigin);
window.picture = async () => {
  await frame();
  const began = performance.now();
  location.hash += "/picture";
  while (!document.querySelector(".node")) await frame();
  await frame();
  return performance.now() - began;
};
window.tick = async () => {
  const row = document.querySelector(".row:not(.done)");
  await frame();
  const began = performance.now();
  row.querySelector("input").click();
  await Promise.resolve();
  while (!row.matches(".done")) await frame();
  row.offsetHeight;
  return performance.now() - began;
};
"""


def first_rows(page):
    page.reload()
    return page.evaluate("firstRows")


def tick(page):
    took = page.evaluate("tick()")
    page.locator(".row.done").wait_for(state="detached")
    return took


def agents_write(page, agent, n):
    """From the moment the agent sends its call."""
    text = f"Renamed {n}."
    page.evaluate("text => { window.written = shown(text) }", text)
    began = time.time() * 1000
    agent.call("backlog_update", "1 of 1", ops=[{"op": "edit", "task": "t20", "text": text}])
    return page.evaluate("written") - began


def linked_plan(book, name, reach):
    """Tasks in steps. Most wait for one or two of the `reach` tasks before them."""
    chance, ids = random.Random(1), []
    for step in range(IN_PICTURE // PER_STEP):
        tasks = [{"text": f"Tidy part {n} of it", "group": f"Step {step}"} for n in range(PER_STEP)]
        filed = book.add(tasks, list=name, create_list=True)
        ids += filed.ids
    for index, task in enumerate(ids[1:], 1):
        earlier = ids[max(0, index - reach) : index]
        after = {chance.choice(earlier) for _ in range(2) if chance.random() < 0.7}
        book.update([{"op": "edit", "task": task, "after": sorted(after)}])
    return filed.list_key


def picture(page, key):
    """From the switch of view, in a fresh page."""
    go(page, f"list/{key}")
    first_rows(page)
    took = page.evaluate("picture()")
    assert page.locator(".node").count() == IN_PICTURE
    return took


def main():
    with chromium() as browser, scratch_machine() as machine:
        book = machine.open(real_time=True)
        fill(book, TASKS)
        server = Server(machine)
        page = open_page(browser, machine)
        page.add_init_script(WATCH)
        long_list = f"list/{book.lists()[0].key}"
        sign_in(page, server, long_list)
        agent = machine.enter_context(Wire([DUEBOOK, "mcp"], machine.home, machine.env))
        near, far = linked_plan(book, "Near", 8), linked_plan(book, "Far", IN_PICTURE)
        measures = [
            ("First rows after a reload (ms)", 500, lambda _: first_rows(page)),
            ("A tick drawn (ms)", 16, lambda _: tick(page)),
            ("An agent's write on screen (ms)", 100, lambda n: agents_write(page, agent, n)),
            ("A picture of 300 tasks (ms)", 1000, lambda _: picture(page, near)),
            ("The same, with links across the whole plan (ms)", 1000, lambda _: picture(page, far)),
        ]
        rows = []
        for name, aim, measure in measures:
            times = [float(measure(n)) for n in range(REPEATS)]
            rows.append([name, statistics.median(times), max(times), aim])
        go(page, long_list)
        idle = psutil.Process(server.process.pid).cpu_percent(IDLE_SECONDS)
        rows.append(["Idle server with a page open (% of a core)", idle, "", 1])
    print_table([f"{TASKS:,} tasks in one list", "Median", "Worst", "Aim"], rows)


if __name__ == "__main__":
    main()
