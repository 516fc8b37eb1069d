"""Checking the checklist items that an agent sends."""

from duebook.book.agents.checklists import Todo
from duebook.book.core.tables import to_json
from duebook.common.errors import Code, Refusal
from duebook.common.text import LONG_TEXT_LIMIT, one_line, shorten

REQUIRED = ("content", "id", "priority", "status")
CHOICES = {"priority": ("high", "medium", "low"), "status": ("pending", "in_progress", "completed")}
ITEM_LIMIT = 1000


def invalid(message: str) -> Refusal:
    return Refusal(Code.VALIDATION, f"Validation error: {message}")


def todo_key(todo: Todo) -> str:
    """An item's id as text, since models mix up 7 and "7"."""
    return str(todo.get("id"))


def validated(given: list[Todo], existing: list[Todo], *, merging: bool) -> list[Todo]:
    """`existing` with the given items merged in by id. The first bad item is refused."""
    todos = {todo_key(todo): todo for todo in existing}
    seen: set[str] = set()
    for place, change in enumerate(given, 1):
        key = todo_key(change)
        has_id = "id" in change
        # Only a merge lets an item leave out fields, which then keep their values.
        todo = {**todos.get(key, {}), **change} if has_id and merging else change
        if problem := problem_of(todo):
            if merging and has_id and key not in todos and "content" not in change:
                raise invalid(
                    f"{problem} (item {place}). Your checklist has no item with that id: "
                    "read it to see what is there, or give the whole item."
                )
            raise invalid(f"{problem} (item {place}). Fix it and send the list again.")
        if key in seen:
            raise invalid(
                f"Duplicate ID: {_short_text(key)} (item {place}). Give each item its own id."
            )
        seen.add(key)
        todos[key] = todo
    if len(todos) > ITEM_LIMIT:
        raise Refusal(Code.TOO_MANY, f"A checklist holds at most {ITEM_LIMIT:,} items. Replace it.")
    return list(todos.values())


def _short_text(value: object) -> str:
    return shorten(one_line(str(value)), 80)


def problem_of(todo: Todo) -> str | None:
    """What is wrong with an item, if anything."""
    for name in REQUIRED:
        if name not in todo:
            return f"Missing required field: {name}"
    if not isinstance(todo["content"], str):
        return "Content must be text"
    if not todo["content"].strip():
        return "Content cannot be empty"
    for name, choices in CHOICES.items():
        if todo[name] not in choices:
            return f"Invalid {name}: {_short_text(todo[name])} is not one of {', '.join(choices)}"
    if isinstance(todo["id"], list | dict):
        return "ID must be text or a number"
    try:
        size = len(to_json(todo))
    except TypeError:
        return "An item may hold only JSON values"
    if size > LONG_TEXT_LIMIT:
        return f"An item has at most {LONG_TEXT_LIMIT:,} characters"
    return None
