"""The files of a shared branch: one for each task, list and decision. See docs/formats.md."""

import re
from typing import Annotated, Any, Literal, cast

from msgspec import DecodeError, Meta, Struct, convert, json, structs, to_builtins

from duebook.book.core.limits import DEPTH_LIMIT, check_request
from duebook.book.core.records import Decision, Task, TaskList
from duebook.book.merge.past import Marks, as_edits, as_marks
from duebook.book.transfer.imported_task import ImportedNote, ImportedQuestion, ImportedTask
from duebook.book.transfer.limits import check_item_count
from duebook.common.errors import Code, Refusal
from duebook.common.text import one_line, shorten

FILE_LIMIT = 16 * 2**20
"""In bytes."""
PATH = re.compile(
    r"tasks/([0-9a-f])/([0-9a-f])/\1\2[0-9a-f]{30}\.json"
    r"|lists/([0-9a-f]{32}|wip|personal|other)\.json|decisions/[0-9a-f]{32}\.json"
)
FILED, REMOVED = "filed", "removed"
"""Beside a record's fields, these have marks: its first writing, and each going and return."""
FOR_GOOD = "permanently"

Kind = type[Task] | type[TaskList] | type[Decision]
KINDS: dict[str, Kind] = {kind.table: kind for kind in (TaskList, Task, Decision)}
Unknown = dict[str, dict[str, Any]]
"""What a newer duebook wrote, by where: `""` for the file itself, `question`, or a note's uid."""


class SharedTask(ImportedTask, omit_defaults=True):
    number: int | None = None
    order: str = ""
    archived_with_parent: bool = False


class SharedList(Struct, omit_defaults=True):
    name: str = ""
    color: str | None = None
    steps_in_order: bool = False
    review: bool = False


class SharedDecision(Struct, omit_defaults=True):
    text: str
    author: str | None = None
    at: str | None = None


class Header(Struct):
    edits: dict[str, list[Annotated[str, Meta(max_length=32)]]] = {}
    removed: Literal["", "here", "permanently"] = ""


SHAPES: dict[Kind, type[Struct]] = {
    Task: SharedTask,
    TaskList: SharedList,
    Decision: SharedDecision,
}
ONLY_OF_IMPORTS = {"where", "key", "source_id", "identity", "extra"}
KNOWN = {
    shape: {*shape.__struct_encode_fields__} - ONLY_OF_IMPORTS
    for shape in (*SHAPES.values(), ImportedNote, ImportedQuestion)
}
OF_ANY_FILE = {"uid", *Header.__struct_fields__}


class File(Struct, gc=False):
    path: str
    marks: Marks
    removed: str
    """Empty unless the record is gone, and the file has no words."""
    record: Any = None
    """As in `SHAPES`. Its types are checked, and nothing else."""
    unknown: Unknown = {}


def path_of(kind: Kind, key: str) -> str:
    """Small folders, since git stores a folder's whole listing again when one file changes."""
    return f"tasks/{key[0]}/{key[1]}/{key}.json" if kind is Task else f"{kind.table}/{key}.json"


def key_of(path: str) -> str:
    return path[path.rindex("/") + 1 : -len(".json")]


def kind_of(path: str) -> Kind:
    return KINDS[path[: path.index("/")]]


def decoded(data: bytes, shape: Any) -> Any:
    """Any JSON file of the branch. A refusal says what is wrong with it."""
    try:
        return json.decode(data.removeprefix(b"\xef\xbb\xbf"), type=shape)
    except RecursionError:
        raise Refusal(Code.BAD_FILE, f"It is nested over {DEPTH_LIMIT} levels deep.") from None
    except (DecodeError, UnicodeDecodeError) as error:
        raise _damaged(error) from None


def _damaged(error: Exception) -> Refusal:
    return Refusal(Code.BAD_FILE, f"It is damaged ({shorten(one_line(str(error)), 200)}).")


def read_file(path: str, data: bytes) -> File:
    given: dict[str, Any] = decoded(data, dict[str, Any])
    if data.count(b"[") + data.count(b"{") > DEPTH_LIMIT:
        _check_depth(given)
    shape = SHAPES[kind_of(path)]
    try:
        header = convert(given, Header)
        file = File(path, as_marks(header.edits), header.removed)
        if header.removed:
            return file
        unknown = {name: given.pop(name) for name in given.keys() - KNOWN[shape] - OF_ANY_FILE}
        file.record = convert(given, shape)
    except DecodeError as error:
        raise _damaged(error) from None
    check_item_count(len(given.get("notes", ())))
    file.unknown = {"": unknown} if unknown else {}
    for where, part, part_shape in _parts(given) if shape is SharedTask else ():
        if names := part.keys() - KNOWN[part_shape]:
            file.unknown[where] = {name: part[name] for name in names}
    return file


def _check_depth(given: dict[str, Any]) -> None:
    try:
        for value in given.values():
            for part in cast(list[Any], value) if isinstance(value, list) else [value]:
                check_request(part, depth=2)
    except Refusal:
        message = f"A field is too large, or nested over {DEPTH_LIMIT} levels deep."
        raise Refusal(Code.BAD_FILE, message) from None


def _parts(task: dict[str, Any]) -> list[tuple[str, dict[str, Any], type[Struct]]]:
    parts: list[Any] = [
        (note.get("uid") or "-", note, ImportedNote) for note in task.get("notes", ())
    ]
    if question := task.get("question"):
        parts.append((f"question {question.get('at')}", question, ImportedQuestion))
    return parts


def write_file(file: File) -> bytes:
    content: dict[str, Any] = {"uid": key_of(file.path)}
    if file.removed:
        content[REMOVED] = file.removed
    else:
        content |= to_builtins(file.record)
        for where, part, _ in _parts(content) if file.unknown else ():
            part.update(sorted(file.unknown.get(where, {}).items()))
        content.update(sorted(file.unknown.get("", {}).items()))
    content["edits"] = as_edits(file.marks)
    return json.format(json.encode(content), indent=2) + b"\n"


def shared_task(entry: ImportedTask, **more: Any) -> SharedTask:
    return SharedTask(*structs.astuple(entry), **more)
