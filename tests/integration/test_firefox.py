"""A short pass through the board in a second browser engine."""

from tests.support.firefox import CONTROL, ENTER, Firefox
from tests.support.server import Server
from tests.support.waiting import eventually


def test_the_board_works_in_firefox(laptop):
    firefox, server, book = Firefox(laptop), Server(laptop), laptop.open(real_time=True)
    plan = book.add("Read the brief", list="Plan", create_list=True)
    book.add_events({"title": "Retro", "start": "today"})

    def shows(*titles):
        eventually(lambda: firefox.texts(".row .title"), list(titles))

    def stored():
        return [(task.text, task.tags) for task in book.tasks()]

    firefox.go(server.link)
    firefox.click(f'nav a[href$="{plan.list_key}"]')
    shows("Read the brief")

    firefox.click(".capture textarea, .capture input")
    firefox.type("Écrire 上线 #docs")
    eventually(lambda: firefox.texts(".chip.parsed"), ["docs"])
    firefox.type(ENTER)
    eventually(stored, [("Read the brief", []), ("Écrire 上线", ["docs"])])
    book.add("From elsewhere", list="Plan")
    shows("Read the brief", "Écrire 上线", "From elsewhere")

    firefox.click(".row [role=checkbox], .row [type=checkbox]")
    shows("Écrire 上线", "From elsewhere")
    firefox.chord(CONTROL, "z")
    shows("Read the brief", "Écrire 上线", "From elsewhere")
    eventually(lambda: len(stored()), 3)

    firefox.click('nav a[href*="agenda"]')
    eventually(lambda: "Retro" in "".join(firefox.texts("main")))
    assert (firefox.errors, server.errors) == ([], "")
