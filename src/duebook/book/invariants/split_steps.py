"""Keeping each step in one piece, after tasks were moved, restored or given another step."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice

from msgspec import Struct, structs

from duebook.book.core.positions import END
from duebook.book.core.records import Pair, Task
from duebook.book.core.step_index import StepChanges, place_of
from duebook.book.core.steps import Step, positions_before, steps_named, steps_of
from duebook.book.core.transaction import Transaction
from duebook.book.invariants.families import keep_families_whole

REGROUPED = "regrouped"
"""The history's word for these moves."""
PLACES_NAMED = 5


class Piece(Struct):
    """One run of a step's tasks."""

    step: Step
    loose: list[Task]
    """Its tasks, if this write put all of them there. Only such a piece is ever moved."""
    must_move: bool = False


class Block(Struct):
    """The pieces that will stand together as one step."""

    name: str
    start: str
    end: str
    pieces: list[Piece] = []


def rejoin_steps(tx: Transaction, tasks: Sequence[Pair], changes: Iterable[StepChanges]) -> None:
    """Where a list has gained a second step of some name, move the tasks that caused it."""
    moved: defaultdict[int, list[Task]] = defaultdict(list)
    for old, new in tasks:
        if place_of(new) not in (None, place_of(old)) and new.id not in tx.placed:
            moved[new.list_id].append(new)
    if not moved:
        return
    gained: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for each in changes:
        for (list_id, name), count in each.items():
            gained[list_id][name] += count
    for list_id, in_list in moved.items():
        if _has_more_doubles(tx, list_id, gained[list_id]):
            _move_pieces(tx, list_id, _arrange(_pieces(tx, list_id, in_list)))


def regrouped_tasks(tx: Transaction) -> dict[str, Task]:
    """By public id, the tasks that this transaction moved to keep steps whole."""
    moves = (saved for saved in tx.saved if saved.action == REGROUPED)
    return {new.public_id: new for saved in moves for _, new in saved.pairs}


def regrouping_notice(tx: Transaction) -> str | None:
    tasks = regrouped_tasks(tx)
    if not tasks:
        return None
    places = [_where_now(tx, task) for task in islice(tasks.values(), PLACES_NAMED)]
    rest = f" and {len(tasks) - len(places):,} more" if len(tasks) > len(places) else ""
    return f"To keep each step in one piece, moved {', '.join(places)}{rest}."


def _where_now(tx: Transaction, task: Task) -> str:
    previous = tx.db.value(
        "SELECT id FROM tasks WHERE list_id = ? AND position < ? AND NOT archived "
        "AND parent IS NULL ORDER BY position DESC LIMIT 1",
        *(task.list_id, task.position),
    )
    return f"{task.public_id} {f'after {Task.prefix}{previous}' if previous else 'to the top'}"


def _has_more_doubles(tx: Transaction, list_id: int, gained: Counter[str]) -> bool:
    """Counted over all names, so that renaming a step that is doubled on purpose moves nothing."""
    names = [name for name, count in gained.items() if name and count]
    now = Counter(step.name for step in steps_named(tx, list_id, names))
    doubles_now = sum(max(0, now[name] - 1) for name in names)
    doubles_before = sum(max(0, now[name] - gained[name] - 1) for name in names)
    return doubles_now > doubles_before


def _pieces(tx: Transaction, list_id: int, moved: list[Task]) -> list[Piece]:
    moved = sorted(moved, key=lambda task: task.position)
    positions = [task.position for task in moved]
    past_them = (
        "SELECT 1 FROM tasks WHERE list_id = ? AND position >= ? AND position < ? "
        "AND NOT archived LIMIT 1 OFFSET ?"
    )
    pieces: list[Piece] = []
    for step in steps_of(tx, list_id):
        inside = moved[bisect_left(positions, step.start) : bisect_left(positions, step.end)]
        has_others = inside and tx.db.value(past_them, list_id, step.start, step.end, len(inside))
        pieces.append(Piece(step, [] if has_others else inside))
    return pieces


def _arrange(pieces: list[Piece]) -> list[Piece]:
    """The pieces in the order that they should have."""
    blocks = _fixed_blocks(pieces)
    fixed_starts = [block.start for block in blocks]
    by_name: defaultdict[str, list[Block]] = defaultdict(list)
    for block in blocks:
        if block.name:
            by_name[block.name].append(block)
    for piece in (each for each in pieces if each.loose):
        step = piece.step
        before = bisect_left(fixed_starts, step.start) - 1
        around = blocks[before] if before >= 0 and step.start < blocks[before].end else None
        if home := _nearest(by_name[step.name], step):
            piece.must_move = home is not around
            home.pieces.append(piece)
            continue
        # It stays a step of its own, but not in the middle of another.
        piece.must_move = around is not None
        blocks.append(Block(step.name, step.start, step.end, [piece]))
        if step.name:
            by_name[step.name].append(blocks[-1])
    arranged: list[Piece] = []
    for block in sorted(blocks, key=lambda block: block.start):
        arranged += sorted(block.pieces, key=lambda piece: piece.step.start)
    return arranged


def _fixed_blocks(pieces: list[Piece]) -> list[Block]:
    """The steps that the list would have without its loose pieces."""
    blocks: list[Block] = []
    for piece in (each for each in pieces if not each.loose):
        step = piece.step
        if not (blocks and step.name and blocks[-1].name == step.name):
            blocks.append(Block(step.name, step.start, step.end))
        blocks[-1].pieces.append(piece)
        blocks[-1].end = step.end
    return blocks


def _nearest(blocks: list[Block], step: Step) -> Block | None:
    """The last block that begins before a step, else the first one after it."""
    earlier = [block for block in blocks if block.start < step.start]
    return earlier[-1] if earlier else next(iter(blocks), None)


def _move_pieces(tx: Transaction, list_id: int, arranged: list[Piece]) -> None:
    """Put each piece that must move just ahead of the next one that stays."""
    ahead_of: dict[str, list[Task]] = {}
    waiting: list[Task] = []
    for piece in arranged:
        if piece.must_move:
            waiting += [task for task in piece.loose if not task.parent]
        elif waiting:
            ahead_of[piece.step.start], waiting = waiting, []
    if waiting:
        ahead_of[END] = waiting
    pairs: list[Pair] = []
    for position, tasks in ahead_of.items():
        keys = positions_before(tx, list_id, position, [task.id for task in tasks])
        for task, key in zip(tasks, keys, strict=True):
            pairs.append((task, structs.replace(task, position=key)))
    tx.save(REGROUPED, pairs)
    keep_families_whole(tx, pairs)
