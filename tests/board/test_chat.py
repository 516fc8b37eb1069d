"""The list inside a chat, in a small host that offers what the Inspector lacks."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import serious_faults
from tests.support.chat_host import RENDERS_APPS, ChatHost

PLAN = [
    {"text": "Sketch", "group": "Design"},
    {"text": "Choose", "group": "Design"},
    {"text": "Build", "group": "Make"},
    {"text": "Ship", "group": "Make"},
]
HOSTILE = '</script><img src=x onerror="parent.postMessage({method:`owned`},`*`)"><b>${1}</b>'


class Chat(ChatHost):
    def __init__(self, browser, machine):
        agent = machine.agent(**RENDERS_APPS)
        super().__init__(browser, machine, agent, viewport={"width": 760, "height": 900})
        self.book = machine.open(real_time=True)

    def file(self, tasks=PLAN, **options):
        return self.call("backlog_add", tasks=tasks, list="Plan", create_list=True, **options)

    def shows(self, *lines):
        expect(self.app.locator("main").locator(".page h2, .row .title")).to_have_text(list(lines))

    def button(self, name):
        return self.app.get_by_role("button", name=name)

    def tick(self, text):
        self.app.get_by_role("checkbox", name=text).click()

    def until(self, condition):
        for _ in range(600):
            if condition():
                return
            self.page.wait_for_timeout(50)
        raise AssertionError("It did not happen.")

    def told(self):
        """The changes in what the model was last told."""
        updates = self.heard("ui/update-model-context")
        return updates[-1]["content"][0]["text"].splitlines()[1:] if updates else []

    def asked(self):
        return [call["arguments"]["name"] for call in self.heard("tools/call")]

    def height(self):
        return self.page.locator("iframe").bounding_box()["height"]


@pytest.fixture
def chat(browser, laptop):
    chat = Chat(browser, laptop)
    yield chat
    # Chromium says this of each dialog in a frame, and gives it the focus all the same.
    assert [error for error in chat.page.errors if "Blocked autofocusing" not in error] == []


def test_the_person_ticks_rewords_and_reorders_and_the_model_hears_of_it_all(chat):
    chat.show(chat.file())
    chat.shows("Design", "Sketch", "Choose", "Make", "Build", "Ship")
    chat.tick("Sketch")
    chat.shows("Design", "Choose", "Make", "Build", "Ship")
    for key in ("ArrowDown", "ArrowDown", "ArrowDown", "Alt+ArrowUp", "e", "Control+a"):
        chat.page.keyboard.press(key)
    chat.page.keyboard.type("Launch\n")
    chat.shows("Design", "Choose", "Make", "Launch", "Build")
    changes = ['- completed t1 "Sketch"', '- moved t4 "Launch"', '- edited t4 "Launch" (text)']
    chat.until(lambda: chat.told() == changes)
    assert [task.text for task in chat.book.tasks()] == ["Choose", "Launch", "Build"]
    chat.page.keyboard.press("Control+z")
    chat.shows("Design", "Choose", "Make", "Ship", "Build")

    chat.page.keyboard.press("Shift+R")
    chat.app.get_by_role("option", name="Custom…").click()
    chat.button("Save").click()  # of a form, which the sandbox would not submit
    chat.until(lambda: chat.book.tasks()[1].recurrence)


def test_the_person_answers_and_approves_in_the_inbox_or_the_list(chat):
    filed = chat.file(review=True)
    ask = {"op": "ask", "task": "t2", "text": "Which one?", "options": ["Red", "Blue"]}
    chat.agent.call("backlog_update", ops=[ask, {"op": "complete", "task": "t3", "text": "Built"}])
    chat.show(chat.call("board_show"))
    chat.button("Blue").click()
    chat.until(lambda: '- added a note on t2 "Blue"' in chat.told())
    assert serious_faults(chat.frame) == []
    chat.show(filed)
    chat.button("Needs you · 1").click()
    chat.button("See the changes").click()
    chat.app.get_by_role("complementary").get_by_role("button", name="Approve").click()
    chat.button("Close").click()
    chat.app.locator("footer").get_by_role("button", name="Plan").click()
    chat.shows("Design", "Sketch", "Choose", "Make", "Ship")
    assert "Blue" in chat.agent.call("backlog_list", ids=["t2"])


def test_an_old_message_knows_what_became_of_its_filing(chat):
    filed = chat.file()
    chat.show(filed)
    chat.app.get_by_role("textbox", name="New task").fill("Half a thou")
    chat.tick("Ship")
    chat.button("Undo the filing").click()
    chat.button("Undo both").click()
    expect(chat.app.get_by_role("heading", name="This filing was undone.")).to_be_visible()
    assert chat.book.tasks() == []
    chat.send("ui/resource-teardown", {}, id="bye")
    chat.page.wait_for_function("host.heard.some(({id}) => id === 'bye')")

    chat.show(filed)
    chat.button("File it again").click()
    chat.shows("Design", "Sketch", "Choose", "Make", "Build")
    expect(chat.app.get_by_role("textbox", name="New task")).to_have_value("Half a thou")
    chat.until(lambda: chat.told()[:1] == ['- completed t4 "Ship"'])

    block = filed["params"]["content"][0]
    block["text"] = re.sub(r'"at":"\d+', '"at":"2020', block["text"])  # of another book
    chat.show(filed)
    expect(chat.app.get_by_role("heading")).to_have_text("This list is not there any more.")
    expect(chat.button("Undo the filing")).to_have_count(0)


def test_a_result_that_is_missing_late_repeated_or_a_refusal_leaves_no_dead_end(chat):
    filed, alert = chat.file(["Planned"]), chat.app.get_by_role("alert")
    chat.book.add(["Latest"], list="Newer", create_list=True)
    chat.show(None)
    chat.button("Show the latest list").click()
    chat.shows("Latest")
    chat.send(**filed)
    chat.shows("Planned")
    chat.app.locator(".row .title").click()
    chat.send(**filed)
    chat.send("ui/notifications/tool-cancelled", {})
    chat.app.get_by_role("complementary").get_by_role("button", name="Close").click()
    chat.page.keyboard.press("Control+z")
    expect(chat.app.locator(".toast")).to_have_text("Nothing to undo here.")

    chat.show(chat.call("backlog_add", tasks=["One"], list="Nowhere"))
    expect(alert).to_contain_text("No list by that name")
    chat.show({**filed, "params": {"isError": True}})
    expect(alert).to_have_text("The call gave no result.")
    chat.show({"method": "ui/notifications/tool-cancelled", "params": {}})
    expect(alert).to_have_text("The call was cancelled.")
    chat.page.evaluate("host.isAway = true")
    chat.send(**filed)  # it was filed all the same
    expect(alert).to_contain_text("“duebook open” shows your lists")
    chat.page.evaluate("host.isAway = false")
    chat.shows("Planned")


def test_it_asks_only_while_in_sight_and_a_lost_reply_doubles_nothing(chat):
    chat.page.clock.install()
    chat.show(chat.file(["One"]))
    chat.shows("One")
    chat.page.evaluate("host.writesToLose = 2")
    chat.app.get_by_role("textbox", name="New task").fill("Two")
    chat.page.keyboard.press("Enter")
    chat.until(lambda: chat.told() == ['- filed t2 "Two"'])
    assert (chat.asked().count("add"), len(chat.book.tasks())) == (3, 2)

    chat.page.evaluate("host.isAway = true")
    expect(chat.app.locator(".offline")).to_be_visible()
    chat.book.add(["Three"], list="Plan")
    chat.page.evaluate("host.isAway = false")
    chat.page.clock.run_for(10_000)
    chat.shows("One", "Two", "Three")
    expect(chat.app.locator(".offline")).to_have_count(0)

    def asked_in_a_while():
        before = len(chat.asked())
        chat.page.clock.run_for(11_000)
        chat.frame.evaluate("new Promise((done) => queueMicrotask(done))")
        return chat.asked()[before:]

    chat.until(lambda: set(asked_in_a_while()) == {"pulse"})
    chat.page.evaluate("document.body.style.paddingTop = '3000px'")
    chat.until(lambda: not any(asked_in_a_while() for _ in range(5)))
    chat.book.add(["Four"], list="Plan")
    chat.page.evaluate("document.body.style.paddingTop = 0")
    chat.shows("One", "Two", "Three", "Four")


def test_it_follows_the_hosts_theme_language_and_size(chat):
    chat.book.add([f"Old {n}" for n in range(30)], list="Plan", create_list=True)
    filed = chat.file([{"text": "New", "group": "Next", "due": "2040-03-04T20:00Z"}])
    place = {"locale": "fr-FR", "timeZone": "Asia/Tokyo"}
    chat.show(filed, theme="dark", containerDimensions={"maxHeight": 400}, **place)
    expect(chat.button("Annuler le dépôt")).to_be_visible()
    chat.shows("Next", "New")  # the plan, and not the list that it has joined
    expect(chat.app.get_by_text("5 mars 2040 05:00")).to_be_visible()
    chat.button("Ajoutées à partir de t31").press("Enter")
    expect(chat.app.locator(".row")).to_have_count(31)
    expect(chat.app.locator("html")).to_have_css("color-scheme", "dark")
    chat.until(lambda: chat.height() == 400)
    assert serious_faults(chat.frame) == []

    styles = {"variables": {"--color-background-primary": "rgb(250, 249, 245)"}}
    changes = {"theme": "light", "locale": "zh_CN", "styles": styles}
    chat.send("ui/notifications/host-context-changed", changes)
    expect(chat.app.locator("body")).to_have_css("background-color", "rgb(250, 249, 245)")
    chat.button("全屏").press("Enter")
    expect(chat.app.locator("body")).to_have_css("height", "900px")
    chat.button("返回对话").press("Enter")
    chat.until(lambda: chat.height() == 400)
    chat.page.set_viewport_size({"width": 320, "height": 900})
    expect(chat.app.locator("body")).to_have_js_property("scrollWidth", 320)
    chat.show(chat.call("board_show"), containerDimensions={})
    chat.until(lambda: 160 < chat.height() < 400)


def test_a_bare_host_has_a_working_list_in_which_hostile_text_stays_text(chat):
    task = {
        "text": HOSTILE,
        "group": HOSTILE[:40],
        "description": HOSTILE,
        "url": "https://a.test/b",
    }
    filed = chat.call("backlog_add", tasks=[task, "Plain"], list="<b>x</b>", create_list=True)
    chat.show(filed, bare=True, locale="not a locale", containerDimensions={"height": 700})
    chat.shows(HOSTILE[:40], HOSTILE, "No step", "Plain")
    expect(chat.button("Full screen")).to_have_count(0)
    chat.app.get_by_role("link", name="a.test").click()
    chat.tick("Plain")
    chat.shows(HOSTILE[:40], HOSTILE)
    chat.app.locator(".row .title").click()
    expect(chat.app.locator(".markdown")).to_contain_text("onerror")
    expect(chat.app.locator("img, b")).to_have_count(0)
    assert chat.heard("ui/open-link") == [{"url": "https://a.test/b"}]
    assert chat.heard("owned") == chat.heard("ui/set-view-state") == []
