import subprocess
import sys

from tests.support.databases import on_sqlite

WINDOW = ("agenda", "--from", "2047-06-03", "--to", "2047-06-05")


@on_sqlite
def test_a_person_keeps_an_agenda_day_by_day(machine):
    run = machine.run
    added = run("agenda", "add", "Standup", "2047-06-03 9:30", "--end", "9:45", "--repeat", "daily")
    assert "Mon 2047-06-03 09:30-09:45 Europe/Paris" in added
    run("agenda", "add", "Trip", "2047-06-04", "--end", "2047-06-07")
    run("agenda", "edit", "e1", "--occurrence", "2047-06-04", "--start", "15:00")
    assert '"Standup" (Wed 2047-06-05' in run(
        "agenda", "remove", "e1", "--occurrence", "2047-06-05"
    )
    run("add", "Pay", "--due", "2047-06-05")
    assert run(*WINDOW).splitlines()[:-2] == [
        "Mon 2047-06-03",
        "  09:30-09:45  e1   Standup  (every day)",
        "",
        "Tue 2047-06-04",
        "  all day      e2   Trip",
        "  15:00-15:15  e1   Standup  (every day)",
        "",
        "Wed 2047-06-05",
        "  all day      e2   Trip",
        "  all day      t1   Pay  (task)",
    ]
    found = machine.json(*WINDOW, env={"TZ": "America/Los_Angeles"})
    assert [
        (event["id"], event["start"], event["end"], event["all_day"]) for event in found[:2]
    ] == [
        ("e1", "2047-06-03T00:30:00-07:00", "2047-06-03T00:45:00-07:00", False),
        ("e2", "2047-06-04", "2047-06-07", True),
    ]
    assert "No event has" in run("agenda", "remove", "e9", status=1)
    assert "before it starts" in run("agenda", "--from", "+3d", "--to", "today", status=1)
    run("export", "--output", "agenda.ics")
    assert "Nothing new" in run("import", "agenda.ics")


def test_the_bare_command_shows_today_what_is_late_and_the_tasks_without_heavy_imports(laptop):
    laptop.run("agenda", "add", "Water the plants", "2020-01-01", "--repeat", "daily")
    laptop.run("add", "Pay", "--due", "2020-01-01")
    command = [sys.executable, "-X", "importtime", "-m", "duebook"]
    done = subprocess.run(command, env=laptop.env, cwd=laptop.home, capture_output=True, text=True)
    places = [
        done.stdout.index(words) for words in ("Water the plants", "Overdue", "Pay", "In progress")
    ]
    assert places == sorted(places)
    ids = {part: [row["id"] for row in rows] for part, rows in laptop.json().items()}
    assert ids == {"needs_you": [], "today": ["e1"], "overdue": ["t1"], "tasks": ["t1"]}
    assert "apsw" in done.stderr
    assert "dateutil" not in done.stderr and "icalendar" not in done.stderr
