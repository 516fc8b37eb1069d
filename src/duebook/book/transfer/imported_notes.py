"""The notes that an import adds: the source's that are missing, and its side of each conflict."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

from msgspec import structs

from duebook.book.core.records import Note, Task
from duebook.book.core.transaction import Transaction
from duebook.book.merge.three_way import Merged
from duebook.book.tasks.changes.questions import question_as_note
from duebook.book.transfer.task_merge import Incoming, Merging
from duebook.common.text import LONG_TEXT_LIMIT

FIELD_NAMES = {"text": "title", "group": "step", "due": "due date"}


def new_notes(
    tx: Transaction, incoming: Collection[Incoming], source: str
) -> tuple[list[Note], int]:
    """Also gives how many of them are the source's."""
    merging = [each for each in incoming if isinstance(each, Merging)]
    own = {each.old.id: notes for each in merging if (notes := _about_the_merge(tx, each, source))}
    stored: defaultdict[int, list[Note]] = defaultdict(list)
    noted = [each.old.id for each in merging if each.notes or each.old.id in own]
    for note in tx.among(Note, noted, "task_id"):
        stored[note.task_id].append(note)
    notes: list[Note] = []
    count = 0
    for each in incoming:
        task_id = each.task.id
        if each.notes or task_id in own:
            ours = stored.get(task_id, [])
            new = list(_missing(each.notes, ours))
            count += len(new)
            texts = {note.text for note in (*ours, *new)}
            new += [note for note in own.get(task_id, ()) if note.text not in texts]
            notes += [structs.replace(note, id=tx.new_id(Note), task_id=task_id) for note in new]
    return notes, count


def _about_the_merge(tx: Transaction, merging: Merging, source: str) -> list[Note]:
    merged = merging.merged
    if not (merged.taken or merged.conflicts):
        return []
    notes = ended_question(tx, merging.old, merging.wanted, merging.task, merged)
    return notes + conflict_notes(tx, merging.conflicting_values(tx), source)


def ended_question(
    tx: Transaction, old: Task, wanted: Task, task: Task, merged: Merged
) -> list[Note]:
    """One that was still open stays as a note, as on any task that is completed or submitted."""
    if task.question or "question" not in merged.values:
        return []
    return [question_as_note(tx, wanted if "question" in merged.taken else old)]


def conflict_notes(tx: Transaction, theirs: dict[str, str], source: str) -> list[Note]:
    """`theirs` has the source's side of each conflict, by field. The notes have no ids yet."""
    notes: list[Note] = []
    for name, value in theirs.items():
        field = FIELD_NAMES.get(name, name.replace("_", " "))
        heading = f"The {field} was changed both here and in {source}, which has:"
        whole = f"{heading}\n\n{value}"
        texts = [whole] if len(whole) <= LONG_TEXT_LIMIT else [heading, value]
        notes += [Note(0, 0, tx.author, tx.now, text) for text in texts]
    return notes


def _missing(theirs: tuple[Note, ...], ours: list[Note]) -> Iterator[Note]:
    """A note is known by its uid, or else by its text and time. With no uid, by its text alone."""
    if not ours:
        yield from theirs
        return
    own_uids, their_uids = {note.uid for note in ours}, {note.uid for note in theirs}
    others = [note for note in ours if note.uid not in their_uids]
    texts = Counter(note.text for note in others)
    dated = Counter((note.text, note.at // 1000) for note in others)
    for note in theirs:
        if note.uid in own_uids:
            continue
        if texts[note.text] > 0 and (not note.uid or dated[note.text, note.at // 1000] > 0):
            texts[note.text] -= 1
            dated[note.text, note.at // 1000] -= 1
        else:
            yield note
