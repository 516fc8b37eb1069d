"""A believable book, dated from the present, for pictures and for checking every view."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from tests.support.browser import go
from tests.support.machine import ZONE

WEBHOOKS = """The provider retries for three days, so the handler must be **idempotent**.

- Verify the signature before parsing
- Key each event by its `id`
- Answer within 5 s and queue the rest"""
ACCENTS = """Searching for "creme" misses "Crème".

- [x] Fold accents in the index
- [x] Fold them in the query
- [ ] Rebuild the index in production"""
FOLD = """import unicodedata


def fold(text):
    letters = unicodedata.normalize("NFKD", text.lower())
    return "".join(each for each in letters if not unicodedata.combining(each))
"""
DECISIONS = ["Prices are whole cents, never floats", "Card numbers never reach our servers"]
NEXT_PLAN = """Here is the plan for returns.
## Design
- [ ] Agree on the refund rules
- [ ] Sketch the returns form
## Build
- [ ] Print a return label
- [ ] Refund through the provider"""
CALENDAR = """BEGIN:VCALENDAR
BEGIN:VEVENT
UID:retro
SUMMARY:Retrospective
DTSTART:20400504T140000Z
RRULE:FREQ=WEEKLY;INTERVAL=2
ATTENDEE:mailto:team@example.com
END:VEVENT
BEGIN:VEVENT
UID:offsite
SUMMARY:Team day
DTSTART;VALUE=DATE:20400611
END:VEVENT
END:VCALENDAR"""
DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  dispatchEvent(new DragEvent("drop", { dataTransfer }));
}"""


def _steps(**steps):
    return [
        {"group": group, **({"text": task} if isinstance(task, str) else task)}
        for group, tasks in steps.items()
        for task in tasks
    ]


def _checklist(agent, done, *contents):
    statuses = ["completed"] * done + ["in_progress"] + ["pending"] * len(contents)
    todos = [
        {"id": str(n), "content": content, "priority": "medium", "status": statuses[n]}
        for n, content in enumerate(contents)
    ]
    agent.todo_write(todos)


def fill(machine):
    """Fill the book, and give the key of the list that has the most to show."""
    shop = machine.repository("storefront", "https://example.com/storefront.git")
    docs = machine.repository("handbook", "https://example.com/handbook.git")
    _commit(machine, shop, "Add search", "search.py", "def fold(text):\n    return text.lower()\n")
    me = machine.open(real_time=True)
    claude = machine.open("checkout", client="Claude Code", cwd=shop, real_time=True)
    codex = machine.open("tokens", client="Codex", cwd=shop, real_time=True)
    writer = machine.open("guides", client="Gemini CLI", cwd=docs, real_time=True)

    plan = _steps(
        Design=[
            "Map the current checkout flow",
            "Choose a payment provider",
            {"text": "Review the wording of payment errors", "due": "today", "pinned": True},
        ],
        Build=[
            "Add the orders table and its migration",
            {"text": "Handle payment webhooks", "description": WEBHOOKS, "priority": "high"},
            "Cut the CSS tokens",
            {"text": "Keep the basket across devices", "tags": ["api"]},
            {"text": "Build the one-page checkout form", "after": ["#6"]},
            {"text": "Email a receipt after payment", "after": ["#5"]},
        ],
        Launch=[
            {"text": "Load-test at 500 orders a minute", "after": ["#8"]},
            {"text": "Write the release notes", "tags": ["docs"]},
            {"text": "Roll out to 10% of visitors", "after": ["#10"], "due": "+6d"},
        ],
    )
    filed = claude.add(
        plan, list="Checkout redesign", create_list=True, color="purple", decisions=DECISIONS
    )
    bugs = [
        {"text": "Search ignores accents", "due": "yesterday", "description": ACCENTS},
        "Coupon field loses focus",
    ]
    codex.add(
        [*bugs, "Prices round twice in CSV"],
        list="Bugs",
        create_list=True,
        color="red",
        review=True,
    )
    codex.add(["Upgrade the image resizer", "Drop the old sitemap route"])
    guides = ["Rewrite the quick start", "Document the webhooks", "Fix the broken links"]
    writer.add(guides, list="Guides", create_list=True, color="orange")
    errands = [
        {"text": "Renew the domain", "due": "today"},
        {"text": "Send the invoice", "due": "+3d"},
    ]
    me.add(errands, list="Personal")

    summaries = {
        "t1": "Five pages, and most visitors leave at the address form.",
        "t2": "We keep the present one: it has wallets, and the lowest fees at our volume.",
        "t4": "Orders and their lines, with an index on the customer.",
    }
    claude.update(
        [{"op": "complete", "task": task, "text": text} for task, text in summaries.items()]
    )
    _add_needs(machine, shop, codex, writer)
    codex.update([{"op": "claim", "task": "t6"}])
    _checklist(codex, 1, "List the colours in use", "Name the tokens", "Replace the literals")
    note = "The sandbox sends `payment.succeeded` twice. Covered by a test."
    claude.update([{"op": "claim", "task": "t5"}, {"op": "note", "task": "t5", "text": note}])
    moves = ["Read the provider's event list", "Verify signatures", "Store event ids"]
    _checklist(claude, 3, *moves, "Queue the slow work", "Test retries and duplicates")
    _add_events(me)
    return filed.list_key


def _commit(machine, folder, subject, name, content):
    (folder / name).write_text(content, "utf-8")
    machine.git(folder, "add", name)
    machine.git(folder, "commit", "-m", subject)


def _add_needs(machine, shop, codex, writer):
    """A question, work to review with its commits, and a claim that has lapsed."""
    question = (
        "Should the quick start install with pip or with Docker? Most of our users have both."
    )
    writer.update(
        [
            {
                "op": "ask",
                "task": "t18",
                "text": question,
                "options": ["pip", "Docker", "Both, pip first"],
            }
        ]
    )

    machine.git(shop, "switch", "-c", "fold-accents")
    codex.update([{"op": "claim", "task": "t13"}])
    _commit(machine, shop, "Fold accents in search", "search.py", FOLD)
    _commit(
        machine, shop, "Test accented words", "test_search.py", 'assert fold("Crème") == "creme"\n'
    )
    summary = "Accents are folded in the index and in the query. The index has to be rebuilt once."
    codex.update([{"op": "complete", "task": "t13", "text": summary}])
    machine.git(shop, "switch", "main")

    machine.clock.now = datetime.now(UTC) - timedelta(days=1)
    gone = machine.open("resizer", client="OpenCode", cwd=shop)
    gone.update([{"op": "claim", "task": "t16"}])
    _checklist(gone, 1, "Read the changelog", "Upgrade the package", "Compare the thumbnails")


def _add_events(book):
    today = datetime.now(ZoneInfo(ZONE)).date()
    monday = today - timedelta(today.weekday())

    def event(title, day, start=None, end=None, **more):
        times = {"start": f"{day} {start}", "end": f"{day} {end}"} if start else {"start": str(day)}
        return {"title": title, **times, **more}

    def days(count):
        return monday + timedelta(count)

    weekdays = "FREQ=WEEKLY;BYDAY=MO,WE,FR"
    events = [
        event("Stand-up", monday, "09:30", "10:00", recurrence=weekdays),
        event("Sprint planning", days(1), "10:00", "12:00", location="Room 2"),
        event("Provider demo", days(1), "11:00", "12:30"),
        event("Climbing", days(3), "17:00", "18:30", recurrence="weekly"),
        event("Design review", today, "14:00", "15:30", location="Video call"),
        event("Dentist", days(9), "16:00", "16:45"),
        event("Code freeze", days(11)),
        {**event("Web conference", days(22)), "end": str(days(24))},
    ]
    book.add_events(events)


def tour(page, plan):
    """Bring each view and dialog of the filled book on screen in turn, and yield its name.

    It goes by no text of the board's own, so it works in any language.
    """
    yield from _views(page, plan)
    yield from _dialogs(page)
    page.keyboard.press("Shift+ArrowDown")
    page.locator(".capture textarea").fill("Check the tax rules friday 9:30 #api")
    page.locator(".capture .parsed").first.wait_for()
    yield "capture"


def _close_dialog(page):
    page.keyboard.press("Escape")
    page.get_by_role("dialog").wait_for(state="detached")


def _views(page, plan):
    def visit(view, text, within="main"):
        go(page, view)
        page.locator(within).get_by_text(text).first.wait_for()

    visit("inbox", "Both, pip first")
    page.keyboard.press("j")
    yield "inbox"
    page.get_by_text("Search ignores accents").click()
    page.get_by_text("Test accented words").wait_for()
    yield "evidence"
    page.locator(".evidence > .button").click()
    page.locator(".diff .added").first.wait_for()
    yield "diff"
    _close_dialog(page)
    visit("report", "Five pages")
    yield "report"
    visit("decisions/project=storefront", "d2")
    yield "decisions"
    visit("today", "Renew the domain")
    yield "today"
    visit("agents", "Verify signatures")
    yield "agents"
    page.locator(".revision", has_text="Map the current").last.locator(".button").click()
    page.locator(".undo-conflict").wait_for()
    yield "undo-conflict"
    _close_dialog(page)
    for layout, within in (("month", ".month"), ("week", ".week"), ("upcoming", ".lines")):
        visit(f"agenda/{layout}", "Stand-up", within)
        yield layout
    yield from _event_dialogs(page)
    visit("search/q=payment", "Choose a payment provider")
    yield "search"
    go(page, "archive")
    page.locator(".empty").wait_for()
    yield "archive"
    visit(f"list/{plan}/columns", "Choose a payment provider")
    yield "columns"
    visit(f"list/{plan}/picture", "Choose a payment provider", ".drawing")
    yield "picture"
    visit(f"list/{plan}", "Launch")
    yield "list"
    page.get_by_text("Handle payment webhooks").click()
    page.get_by_text("idempotent").wait_for()
    yield "panel"
    page.keyboard.press("Escape")


def _event_dialogs(page):
    page.get_by_text("Design review").click()
    yield "event"
    page.locator("[name=recurrence]").select_option("custom")
    page.locator(".custom-repeat").wait_for()
    yield "repeat"
    page.locator(".editor .unsaved button").click()
    _close_dialog(page)
    page.get_by_text("Stand-up").nth(1).click()
    page.locator("[name=location]").fill("Room 2")
    page.keyboard.press("Enter")
    page.get_by_role("dialog").nth(1).wait_for()
    yield "scope"
    page.keyboard.press("Escape")
    page.locator(".editor .unsaved button").click()
    _close_dialog(page)


def _dialogs(page):
    dialog = page.get_by_role("dialog")
    for name, key in (("palette", "Control+k"), ("help", "?")):
        page.keyboard.press(key)
        dialog.locator("kbd").first.wait_for(state="attached")
        yield name
        _close_dialog(page)
    page.keyboard.press("Shift+C")
    dialog.get_by_role("textbox").fill(NEXT_PLAN)
    yield "conversation"
    page.keyboard.press("Control+Enter")
    dialog.locator(".draft-task").first.wait_for()
    yield "review"
    _close_dialog(page)
    files = {"import": ("returns.md", NEXT_PLAN), "calendar-import": ("team.ics", CALENDAR)}
    for name, file in files.items():
        page.evaluate(DROP, file)
        dialog.locator(".checklist").wait_for()
        yield name
        _close_dialog(page)
