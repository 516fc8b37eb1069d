"""Deleting a task permanently, with every trace of its words."""

import re

from msgspec import json, structs

from duebook.book.core import derived
from duebook.book.core.past_words import PastWords
from duebook.book.core.records import Link, Note, Task
from duebook.book.core.tables import table_of, to_json
from duebook.book.core.transaction import Transaction
from duebook.book.core.visibility import task_number
from duebook.book.merge.sources import GIT
from duebook.book.merge.words import words_digest
from duebook.book.tasks.changes.erase_checklists import revisions_while_claimed
from duebook.book.tasks.recurring.repeats import series_key


def only_in_history(tx: Transaction, task_id: str) -> Task | None:
    """A task whose filing was undone. Its words are still in the history."""
    number = task_number(task_id)
    if number is None or tx.get(Task, number):
        return None
    where, values = tx.visible.changes_here()
    last = tx.db.value(
        'SELECT "old" FROM changes WHERE task_id = ? AND kind = ? AND "new" IS NULL '
        f"AND {where} ORDER BY revision DESC LIMIT 1",
        *(number, Task.table, *values),
    )
    if last and PastWords(tx).are_readable(Task, number, number):
        return json.decode(last, type=Task)
    return None


def erase(tx: Transaction, task: Task) -> str | None:
    """Delete a task with its subtasks, notes, history and all, and give its step's new name.

    Its checklist items go when the write ends.
    """
    gave_its_name = _step_is_named_after(tx, task)
    is_gone = not tx.get(Task, task.id)
    may_have_gone_relatives = is_gone or _has_ever_repeated(tx, task)
    if is_gone:  # deleting a row that is not there would take it off its list's count again
        tx.insert("erased", [task])
    tasks = [task, *tx.find(Task, "parent = ?", task.id)]
    claims = {each.id: revisions_while_claimed(tx, each) for each in tasks}
    tx.erased = tx.erased | claims
    tx.delete("erased", tx.among(Note, claims, "task_id"))
    tx.delete("erased", tasks)
    project_id = tx.project_of(task)
    rows = [(each.id, each.uid, project_id) for each in tasks]
    tx.db.run_many("INSERT INTO erased VALUES (?, ?, ?)", rows)
    ids = {*claims, *(_gone_relatives(tx, task) if may_have_gone_relatives else ())}
    tx.blank_history(ids)
    _forget_conflicts(tx, ids)
    for each in tasks:
        _blank_links(tx, each)
    return _rename_step(tx, task) if gave_its_name else None


def words_that_remain(tx: Transaction, task: Task) -> str:
    """For the reply: where a permanent delete does not reach."""
    places = "; snapshots keep its words until they age out" if tx.db.keeps_snapshots else ""
    if tx.db.rows(
        "SELECT 1 FROM links JOIN sources ON sources.id = source_id "
        "WHERE kind = ? AND record_id = ? AND format LIKE ?",
        *(Task.table, task.id, f"{GIT}%"),
    ):
        places += "; a sync deletes it in other clones too, but git's history still has its words"
    return places


def _has_ever_repeated(tx: Transaction, task: Task) -> bool:
    """It or its parent. This spares other tasks the searches through the whole book."""
    query = 'SELECT 1 FROM changes WHERE task_id IN (?, ?) AND "new" LIKE ? LIMIT 1'
    family = [task, *tx.among(Task, [task.parent] if task.parent else [])]
    return any(each.series for each in family) or bool(
        tx.db.rows(query, task.id, task.parent or task.id, '%"series":"%')
    )


def repeats_with_its_text(tx: Transaction, task: Task) -> list[Task]:
    """The other times of a task, which deleting it leaves alone."""
    if not _has_ever_repeated(tx, task):
        return []
    same = "text = ? AND uid LIKE ? AND id <> ? ORDER BY id DESC"
    found = tx.find(Task, same, task.text, f"%{series_key(task)}", task.id)
    return [each for each in found if tx.visible.shows(each)]


def _gone_relatives(tx: Transaction, task: Task) -> set[int]:
    """Its subtasks and repeats that undo or reopening took back. Only the history has them."""
    rows = tx.db.rows(
        'SELECT "old" FROM changes WHERE "new" IS NULL AND kind = ? '
        'AND ("old" LIKE ? OR "old" LIKE ?) '
        "AND NOT EXISTS (SELECT 1 FROM tasks WHERE id = record_id)",
        *(Task.table, '%"parent":%', '%"series":%'),
    )
    gone = [json.decode(old, type=Task) for (old,) in rows]
    heads = {task.id, *(each.id for each in gone if series_key(each) == series_key(task))}
    return heads | {each.id for each in gone if each.parent in heads}


def _blank_links(tx: Transaction, task: Task) -> None:
    """They keep only digests and its place, by which its source's item is known and left out."""
    for link in tx.find(Link, "kind = ? AND record_id = ?", Task.table, task.id):
        base = {name: link.base[name] for name in ("list", "parent") if name in link.base}
        wordless = ("identity", "order", "marks")
        item = {name: link.item[name] for name in wordless if name in link.item}
        if "identity" in item:
            item["words"] = words_digest(link.base.get("text", ""), link.item.get("id", ""))
        table_of(Link).update(tx.db, structs.replace(link, base=base, item=item), ["base", "item"])


def _forget_conflicts(tx: Transaction, task_ids: set[int]) -> None:
    """Those that a sync has yet to tell of, and that name these tasks."""
    names = {f"{Task.prefix}{each}" for each in task_ids}
    for share_id, stored in tx.db.rows("SELECT id, conflicts FROM shares WHERE conflicts <> '[]'"):
        kept = [it for it in json.decode(stored) if names.isdisjoint(re.findall(r"\w+", it))]
        tx.db.run("UPDATE shares SET conflicts = ? WHERE id = ?", to_json(kept), share_id)


def _step_is_named_after(tx: Transaction, task: Task) -> bool:
    """An import names the step of some subtasks after their parent, which waits for them."""
    is_cut = task.group.endswith("…") and task.text.startswith(task.group[:-1])
    if not task.after or not (is_cut or task.group == task.text):
        return False
    first_change = tx.db.value(
        "SELECT action FROM changes WHERE task_id = ? ORDER BY revision, sequence LIMIT 1", task.id
    )
    return first_change == "imported"


def _rename_step(tx: Transaction, task: Task) -> str:
    """Not through `save`, which would record the old name. The history gets the new one too."""
    name = f"Subtasks of {task.public_id}"
    list_ids = {task.list_id, *(subtask.list_id for subtask in tx.among(Task, task.after))}
    same_name = tx.find(Task, '"group" = ?', task.group)
    pairs = [
        (member, structs.replace(member, group=name))
        for member in same_name
        if member.list_id in list_ids
    ]
    for _, member in pairs:
        table_of(Task).update(tx.db, member, ["group"])
    derived.refresh(tx.db, tx.now, Task, pairs)
    tx.replace_in_history(
        tx.project_of(task),
        f'"group":{to_json(task.group)}',
        f'"group":{to_json(name)}',
        except_tasks={other.id for other in same_name if other.list_id not in list_ids},
    )
    return name
