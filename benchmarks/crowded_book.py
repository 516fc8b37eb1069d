"""A book with a long history, and on top of it a day's work that is the same at every size.

It has 30 projects, 400 lists, 5,000 old checklists and a year of events. Seven tasks in ten are
done, each list is one long chain of dependencies, and one description in ten runs to pages.
"""

import itertools
import random
from datetime import UTC, date, datetime, timedelta

PROJECTS = ["shop", *(f"project-{n}" for n in range(29))]
LISTS = 400
TODAY = date.today()
generator = random.Random(7)
WORDS = ["".join(generator.choices("etaoinshrdlucmp", k=3 + n % 7)) for n in range(8000)]
"""The commonest first."""
CUMULATIVE_WEIGHTS = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
CHINESE = ["".join(chr(0x4E00 + generator.randrange(2000)) for _ in "ab") for _ in WORDS]
TAGS = ["bug", "design", *(f"area-{n}" for n in range(40))]
SEARCHES = {
    "common words": WORDS[:40:4],
    "fairly common words": WORDS[40:400:36],
    "rare words": WORDS[400::760],
    "absent words": ["zebra", "quixotic", "zq", "q", "龘", "tmpdc", "hhhhhh", f"{WORDS[0]} zebra"],
    "the start of a word": [word[:4] for word in WORDS[6::805]],
    "one or two letters": ["e", "m", "7", "th", "pp", "uc", "33", "a 4"],
    "Chinese": [*CHINESE[::1600], CHINESE[9][0], CHINESE[0] + CHINESE[1], " ".join(CHINESE[:2])],
    "many words": [" ".join(WORDS[n : n + 6 + n % 30]) for n in (0, 1, 20, 50, 300, 2000)],
    "a tag": ["#bug", "#area-7", "#ar", f"#design {WORDS[30]}"],
}
FOUND = 20
"""Every book has at least this many matches for each search, unless it has none."""
PAGE = 100


def prose(words, vocabulary=WORDS):
    return " ".join(generator.choices(vocabulary, cum_weights=CUMULATIVE_WEIGHTS, k=words))


def todo(number):
    return {"id": number, "content": prose(6), "priority": "low", "status": "pending"}


def day(ahead):
    return (TODAY + timedelta(ahead)).isoformat()


def old_task(number):
    task = {
        "text": prose(8, CHINESE).replace(" ", "") if number % 25 == 3 else prose(8),
        "group": f"Step {number // 7}",
        "description": prose(600 if number % 10 == 0 else 25),
    }
    if number % 3 == 0:
        task["tags"] = [TAGS[number % 2], generator.choice(TAGS)]
    if number % 20 == 19:
        task["due"] = day(generator.randint(10, 300))
    if number % 30 == 7:
        task["assignee"] = "ana"
    return task


def fill_with_history(machine, size):
    machine.clock.now = datetime.now(UTC) - timedelta(days=62)
    book = machine.open()
    for name in PROJECTS:
        with machine.open(project=name) as project:
            project.update_lists([{"op": "list.create", "name": "Ideas"}])
    for number in range(LISTS):
        count = size // LISTS + (number < size % LISTS)
        place = {"project": PROJECTS[number % len(PROJECTS)], "list": f"Sprint {number}"}
        book.update_lists([{"op": "list.create", "name": place["list"]}], project=place["project"])
        ids = []
        for start in range(0, count, 50):
            tasks = [
                old_task(n) | {"after": [f"#{n - start}"] if n > start else ids[-1:]}
                for n in range(start, min(count, start + 50))
            ]
            ids += book.add(tasks, **place).ids
        for start in range(0, count * 7 // 10, 3):
            book.update([{"op": "complete", "task": task_id} for task_id in ids[start : start + 3]])
    add_checklists(machine, range(5000))
    add_events(book)
    book.close()


def add_checklists(machine, numbers):
    with machine.open("old") as agent:
        for number in numbers:
            machine.clock.advance(minutes=17)
            project = PROJECTS[number % len(PROJECTS)]
            agent.todo_write([todo(n) for n in range(6)], session=f"old-{number}", project=project)


def add_events(book):
    for week in range(52):
        starts = [f"{day(7 * week - 180 + n % 5)}T{9 + n % 8:02}:00" for n in range(15)]
        book.add_events([{"title": prose(3), "start": start} for start in starts])
        book.add_events({"title": prose(3), "start": starts[0], "recurrence": "monthly"})


def a_days_work(machine):
    """Enough in the project `shop` to fill a page of any listing, whatever the book's size."""
    generator.seed(8)
    book = machine.open(project="shop", real_time=True)
    agent = machine.open("today", project="shop", real_time=True)
    book.update_lists([{"op": "list.create", "name": "Launch", "review": True}])
    tasks = [old_task(n) | {"after": [f"#{n}"] if n else []} for n in range(PAGE + 1)]
    present = (each for kind, some in SEARCHES.items() if "absent" not in kind for each in some)
    sought = " ".join(present)
    tasks += [
        {"text": prose(8), "description": sought, "due": day(n % 4 - 2)} for n in range(FOUND)
    ]
    book.add([task | {"tags": ["bug", "launch"]} for task in tasks], list="Launch")
    ids = book.add([prose(8) for _ in range(9 + PAGE)], list="Launch").ids
    book.update_many(ids[9:], {"op": "complete", "text": "Done, with a test"})
    agent.update_many(ids[:3], {"op": "ask", "text": "Which one?"})
    agent.update_many(ids[3:6], {"op": "complete", "text": "Please look"})
    agent.update_many(ids[6:9], {"op": "claim"})
    book.update([{"op": "remember", "text": prose(10)} for _ in range(5)])
