"""Narrowing tasks by tag, assignee and state, and whose tasks a caller is offered."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from duebook.book.core.command import check_size
from duebook.book.core.tables import placeholders
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.fields import NOBODY, TAG_LIMIT, THE_PERSON
from duebook.book.tasks.state import Sql, joined
from duebook.common.caller import OWNER, Caller
from duebook.common.errors import Code, Refusal
from duebook.common.text import join_limited, name_key, one_line, quote, word_key

FEW_TASKS = 300
"""Up to this many, the tasks with a tag are read directly, where others are met on a walk."""
_EACH_TAG = """WITH RECURSIVE tags (tag) AS (
    SELECT min(tag) FROM task_tags
    UNION ALL SELECT (SELECT min(tag) FROM task_tags WHERE tag > tags.tag) FROM tags
    WHERE tag IS NOT NULL
) SELECT tag FROM tags WHERE tag IS NOT NULL"""
"""One step in the index for each tag, where DISTINCT would read every row."""


class Narrowing(NamedTuple):
    condition: Sql = Sql("TRUE")
    is_short_list: bool = False
    """It names a few tasks, so the lists' indexes should be left aside."""


def assignee_keys(caller: Caller) -> list[str]:
    """Those of the tasks that `next` may give a caller. `Gemini CLI` answers to `gemini` too."""
    token = [] if caller.who == OWNER else [caller.who]
    if not caller.agent:
        return list(dict.fromkeys(["", THE_PERSON, *map(word_key, token)]))
    names = [caller.client, re.split(r"[ _-]", caller.client)[0], *token, caller.session or ""]
    keys = dict.fromkeys(["", *map(word_key, names)])
    return [key for key in keys if key != THE_PERSON]


def narrowing(tx: Transaction, tags: list[str], assignee: str | None = None) -> Narrowing:
    """The tasks that have all of these tags, and this assignee."""
    check_size(tags, "tags", TAG_LIMIT)
    by_tag = [_with_tag(tx, tag) for tag in dict.fromkeys(map(one_line, tags)) if tag]
    parts = [each.condition for each in by_tag]
    if name := one_line(assignee or ""):
        parts.append(_with_assignee(tx, name))
    if not parts:
        return Narrowing()
    return Narrowing(joined(" AND ", parts), any(each.is_short_list for each in by_tag))


def all_tags(tx: Transaction) -> list[str]:
    """Those of the whole book, so not for showing to a caller."""
    return [tag for (tag,) in tx.db.rows(_EACH_TAG)]


def tags_where(tx: Transaction, condition: Sql) -> list[str]:
    """Those of the tasks that meet a condition. For each tag, the first such task settles it."""
    meets = f"(SELECT {condition.text} FROM tasks WHERE id = task_id)"
    first = f"SELECT tag FROM task_tags WHERE tag = each_tag.tag AND {meets} LIMIT 1"
    rows = tx.db.rows(f"SELECT ({first}) FROM ({_EACH_TAG}) AS each_tag", *condition.values)
    return [tag for (tag,) in rows if tag]


def tags_in_view(tx: Transaction) -> list[str]:
    lists = tuple(tx.visible.lists)
    return tags_where(tx, Sql(f"list_id IN ({placeholders(lists)})", lists))


def any_tagged(tx: Transaction, spellings: Sequence[str]) -> bool:
    """Whether a task in view has one of these tags."""
    lists = tx.visible.lists
    query = (
        f"SELECT 1 FROM task_tags WHERE tag IN ({placeholders(spellings)}) "
        f"AND (SELECT list_id FROM tasks WHERE id = task_id) IN ({placeholders(lists)}) LIMIT 1"
    )
    return bool(tx.db.rows(query, *spellings, *lists))


def _with_tag(tx: Transaction, name: str) -> Narrowing:
    keys = (name_key(name[:200]), name_key(name[:200].removeprefix("#")))
    spellings = tuple(tag for tag in all_tags(tx) if name_key(tag) in keys)
    if not any_tagged(tx, spellings):
        raise _unknown("tag", name, tags_in_view(tx))
    tagged = f"FROM task_tags WHERE tag IN ({placeholders(spellings)})"
    if tx.db.rows(f"SELECT 1 {tagged} LIMIT 1 OFFSET {FEW_TASKS}", *spellings):
        # With EXISTS, PostgreSQL reads all of the tag's rows first, however few tasks are wanted.
        has_tag = f"(SELECT 1 {tagged} AND task_id = tasks.id LIMIT 1) IS NOT NULL"
        return Narrowing(Sql(has_tag, spellings))
    return Narrowing(Sql(f"id IN (SELECT task_id {tagged})", spellings), is_short_list=True)


def _with_assignee(tx: Transaction, name: str) -> Sql:
    key, lists = word_key(name[:200]), tx.visible.lists
    if key == NOBODY:
        return Sql("assignee_key = ''")
    assigned = f"FROM tasks WHERE assignee_key <> '' AND list_id IN ({placeholders(lists)})"
    is_known = tx.db.rows(f"SELECT 1 {assigned} AND assignee_key = ? LIMIT 1", *lists, key)
    if is_known or key == THE_PERSON:
        return Sql("assignee_key <> '' AND assignee_key = ?", (key,))
    known = tx.db.rows(f"SELECT min(assignee) {assigned} GROUP BY assignee_key", *lists)
    raise _unknown("assignee", name, [each for (each,) in known])


def _unknown(what: str, name: str, known: list[str]) -> Refusal:
    known = sorted(known, key=name_key)
    names = join_limited([quote(each) for each in known]) or "none yet"
    return Refusal(
        Code.NO_SUCH_LABEL,
        f"No task has the {what} {quote(name)}. Those that exist: {names}.",
        name=name[:200],
        names=known[:40],
    )
