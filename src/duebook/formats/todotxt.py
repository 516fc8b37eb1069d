"""todo.txt. `+project` and `@context` stay in the text, and also become tags."""

import re

from duebook.book.tasks.fields import Priority
from duebook.book.tasks.info import TaskInfo
from duebook.book.transfer.imported_task import ImportedTask
from duebook.book.transfer.task_import import Import
from duebook.formats.exporting import Run, tasks_to_export
from duebook.formats.reading import read_priority

SCALE: dict[str, Priority] = {"a": "high", "b": "medium", "c": "low"}
LETTERS = {priority: letter.upper() for letter, priority in SCALE.items()}
DAY = r"(\d{4}-\d\d-\d\d) +"
START = re.compile(rf"(?:(x) +(?:{DAY})?)?(?:\(([A-Z])\) +)?(?:{DAY})?")
FIELD = re.compile(r"([A-Za-z][\w-]*):((?![/:\\])\S+)")
TAG = re.compile(r"(?<!\S)[+@](\S*\w)")


def read(text: str) -> Import:
    entries: list[ImportedTask] = []
    comments: list[str] = []
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if re.match(r"#+(\s|$)", line):
            comments.append(f"line {number}")
        elif line:
            entries.append(_entry(line, f"line {number}"))
    return Import(entries=entries, remarks={"Left out, as it is a comment": comments})


def _entry(line: str, where: str) -> ImportedTask:
    start = START.match(line)
    assert start  # every part of the pattern is optional
    done, done_at, letter, created_at = start.groups()
    words: list[str] = []
    extra: dict[str, str] = {}
    for word in line[start.end() :].split():
        if (field := FIELD.fullmatch(word)) and field[1].lower() not in extra:
            extra[field[1].lower()] = field[2]
        else:
            words.append(word)
    text = " ".join(words) or line
    letter = letter or extra.pop("pri", "")
    return ImportedTask(
        text,
        where=where,
        key=extra.get("id", ""),
        # A repeating task has the same text in done.txt.
        identity=f"todo.txt {created_at} {text}",
        priority=read_priority(letter, SCALE, extra) or ("low" if letter else None),
        tags=TAG.findall(text),
        due=extra.pop("due", None),
        done=bool(done),
        created_at=created_at or extra.pop("created", None),
        done_at=done_at,
        parent=extra.pop("p", None),
        extra=extra,
    )


def write(run: Run, project: str) -> str:
    return "".join(f"{_line(task)}\n" for task in tasks_to_export(run, project))


def _line(task: TaskInfo) -> str:
    letter = LETTERS.get(task.priority or "")
    text = task.text
    # Text such as "x ray" would otherwise be read as done.
    if re.match(rf"x |\([A-Z]\) |{DAY}|#+ ", text):
        text = f"- {text}"
    words: list[str] = []
    if task.done:
        words.append("x")
    elif letter:
        words.append(f"({letter})")
    words.append(text)
    tags_in_text = TAG.findall(text)
    words += ["+" + re.sub(r"\s+", "-", tag) for tag in task.tags if tag not in tags_in_text]
    if task.due:
        words.append(f"due:{task.due[:10]}")
    if task.done and letter:
        words.append(f"pri:{letter}")
    return " ".join(words)
