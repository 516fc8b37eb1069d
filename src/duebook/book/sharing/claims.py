"""Claims on a shared branch: which of this book's go out, and what the others' mean here.

The branch takes one push at a time, so the first claim to reach it is the one that every book
sees, and it keeps the task. No machine's clock is read by another: a holder counts up its `beat`,
and each book notes on its own clock when it last saw that change.

Nothing is recorded after a push. Each round starts from what the branch has, so a push that was
lost is simply made again.
"""

import os
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct, json, structs

from duebook.book.core import sessions
from duebook.book.core.records import Note, Session, Task
from duebook.book.core.tables import table_of, to_json
from duebook.book.core.transaction import Transaction
from duebook.book.sharing.names import Names
from duebook.book.tasks.work.claims import unclaimed
from duebook.book.transfer.names import name_in
from duebook.common.caller import author, on_machine
from duebook.common.text import one_line, quote

AGENT_QUIET, PERSON_QUIET = 30 * 60_000, 24 * 3600_000
"""In milliseconds: for how long a claim lasts elsewhere without a sign of life."""
BEATS_IN_THAT_TIME = 3
REMEMBERED = 5
"""How many keys, or names, one task's lists of them hold."""
NOBODY_HERE = ""
"""The `who` of a session on another machine. No token has this name."""

Text = Annotated[str, Meta(max_length=1000)]


class Hold(Struct, frozen=True, omit_defaults=True):
    key: Text
    """Random, and new for each claim."""
    by: Text
    machine: Text
    person: bool = False
    beat: int = 0
    also: Annotated[list[Text], Meta(max_length=REMEMBERED)] = []
    """Who took the task too, and gave way."""

    @property
    def lasts(self) -> int:
        return PERSON_QUIET if self.person else AGENT_QUIET

    @property
    def machine_name(self) -> str:
        return name_in(self.machine) or "another machine"

    def in_words(self) -> str:
        return on_machine(name_in(self.by), self.machine_name)


class Claim(Struct, omit_defaults=True):
    """What the branch says of one task."""

    hold: Hold | None = None
    taken_back: Annotated[dict[Text, Text], Meta(max_length=REMEMBERED)] = {}
    """By key, the person who ended a claim from another machine, until its holder has heard."""


class Known(Struct, omit_defaults=True):
    """What the last round left, for one task."""

    holder: int | None = None
    """The session that `own` or `theirs` had the task for."""
    own: Hold | None = None
    sent_at: int = 0
    theirs: Hold | None = None
    heard_at: int = 0
    revision: int = 0
    """The book's latest, when `theirs` came."""
    withdrawn: list[str] = []
    """The keys of this book's ended claims, which the branch may still have."""
    took_back: str = ""
    """The key of another machine's claim that a person has ended here."""
    gave_way: str = ""
    """Who here lost the task to `theirs`."""

    def beat_is_due(self, now: int) -> bool:
        return bool(self.own and abs(now - self.sent_at) > self.own.lasts // BEATS_IN_THAT_TIME)


class Exchanged(NamedTuple):
    claims: dict[str, Claim]
    """All that the branch should have, by the task's uid."""
    remarks: list[str]
    changed: set[str]
    """The tasks that have gained, lost or changed a holder, here or on the branch."""


def claims_are_due(tx: Transaction, project_id: int | None) -> bool:
    """Whether a claim has begun or ended here since the last round, or needs a sign of life."""
    known = _known(tx, project_id)
    holders = {uid: each.id for uid, each in _holders(tx, project_id).items()}
    before = {uid: each.holder for uid, each in known.items() if each.holder}
    return holders != before or any(each.beat_is_due(tx.now) for each in known.values())


def exchange_claims(
    tx: Transaction, project_id: int | None, on_branch: dict[str, Claim], names: Names
) -> Exchanged:
    """Call it once the branch's tasks are merged."""
    stored, holders = _known(tx, project_id), _holders(tx, project_id)
    uids = sorted({*on_branch, *stored, *holders})
    found = tx.among(Task, uids, "uid")
    tasks = {task.uid: task for task in found if tx.project_of(task) == project_id}
    # All of a book's claims beat together, so that many cost no more commits than one.
    beats = any(each.beat_is_due(tx.now) for each in stored.values())
    exchanged = Exchanged({}, [], set())
    for uid in uids:
        before, claim = stored.get(uid, Known()), on_branch.get(uid, Claim())
        if uid in tasks or uid in stored:
            settling = Settling(tx, names, tasks.get(uid), holders.get(uid), before, claim)
            was, claim = claim, settling.settle(beats)
            if settling.changed_hands or _key(was.hold) != _key(claim.hold):
                exchanged.changed.add(uid)
            exchanged.remarks.extend(settling.remarks)
            if settling.known != before:
                _store(tx, project_id, uid, settling.known)
        if claim != Claim():
            exchanged.claims[uid] = claim
    return exchanged


def _key(hold: Hold | None) -> str | None:
    return hold and hold.key


def _known(tx: Transaction, project_id: int | None) -> dict[str, Known]:
    rows = tx.db.rows("SELECT uid, known FROM shared_claims WHERE project_id = ?", project_id or 0)
    return {uid: json.decode(known, type=Known) for uid, known in rows}


def _store(tx: Transaction, project_id: int | None, uid: str, known: Known) -> None:
    key = (project_id or 0, uid)
    tx.db.run("DELETE FROM shared_claims WHERE project_id = ? AND uid = ?", *key)
    if known.own or known.theirs or known.withdrawn:
        tx.db.run("INSERT INTO shared_claims VALUES (?, ?, ?)", *key, to_json(known))


def _holders(tx: Transaction, project_id: int | None) -> dict[str, Session]:
    """By the task's uid. An agent of this book that is gone holds nothing."""
    rows = tx.db.rows(
        "SELECT uid, holder FROM tasks WHERE holder IS NOT NULL "
        "AND (SELECT coalesce(project_id, 0) FROM lists WHERE lists.id = list_id) = ?",
        project_id or 0,
    )
    found = tx.among(Session, {holder for _, holder in rows})
    live = {each.id: each for each in found if each.machine or not sessions.has_lapsed(tx, each)}
    return {uid: live[holder] for uid, holder in rows if holder in live}


class Settling:
    """One task's claim here and its claim on the branch, brought to agree."""

    def __init__(
        self,
        tx: Transaction,
        names: Names,
        task: Task | None,
        holder: Session | None,
        known: Known,
        claim: Claim,
    ) -> None:
        self._tx, self._names, self._task = tx, names, task
        self._holder = holder
        self._hold, self._taken_back = claim.hold, dict(claim.taken_back)
        self.known = structs.replace(known)
        self.remarks: list[str] = []
        self.changed_hands = False

    def settle(self, beats: bool) -> Claim:
        known = self.known
        self._note_what_ended_here()
        if known.own and known.own.key in self._taken_back:
            self._remark(f"{name_in(self._taken_back[known.own.key])} has taken it back.")
            self._withdraw()
            self._give_to(None)
        self._drop_what_has_ended()
        hold = self._hold
        if hold and hold.key != _key(known.own):
            hold = self._accept(hold)
        elif self._holder and not self._holder.machine:
            hold = self._send(self._holder, beats)
        elif self._holder:
            self._give_to(None)
        known.holder = self._holder and self._holder.id
        is_open = self._task and self._task.is_open
        return Claim(hold, dict(list(self._taken_back.items())[-REMEMBERED:]) if is_open else {})

    def _note_what_ended_here(self) -> None:
        known = self.known
        if known.holder in (None, self._holder and self._holder.id):
            return
        if known.own:
            self._withdraw()
        elif known.theirs and self._was_ended_by_a_person():
            known.took_back = known.theirs.key

    def _was_ended_by_a_person(self) -> bool:
        """An agent takes only a claim that seems to have lapsed, and may be wrong about that."""
        query = (
            "SELECT 1 FROM changes JOIN revisions ON revisions.id = revision "
            "WHERE task_id = ? AND revision > ? AND NOT agent AND NOT is_refresh "
            """AND replace("old", '}', ',') LIKE ?"""
        )
        known, task_id = self.known, self._task and self._task.id
        return bool(self._tx.db.rows(query, task_id, known.revision, f'%"holder":{known.holder},%'))

    def _withdraw(self) -> None:
        known = self.known
        if known.own:
            known.withdrawn, known.own = [*known.withdrawn, known.own.key][-REMEMBERED:], None

    def _drop_what_has_ended(self) -> None:
        known, hold, now = self.known, self._hold, self._tx.now
        key = _key(hold)
        known.withdrawn = [each for each in known.withdrawn if each in (key, *self._taken_back)]
        for each in known.withdrawn:
            self._taken_back.pop(each, None)
        if hold is None or key in (*known.withdrawn, _key(known.own)):
            known.theirs, known.took_back, known.gave_way = None, "", ""
            self._hold = None if key in known.withdrawn else hold
            return
        if _key(known.theirs) != key:
            known.revision, known.gave_way = self._tx.latest_revision(), ""
        if known.theirs is None or (known.theirs.key, known.theirs.beat) != (key, hold.beat):
            known.heard_at = now
        known.theirs = hold
        if key == known.took_back:
            self._hold, self._taken_back[hold.key] = None, self._names.name
        elif abs(now - known.heard_at) > hold.lasts:
            self._hold = None

    def _accept(self, hold: Hold) -> Hold:
        """Another machine has the task."""
        tx, known, task = self._tx, self.known, self._task
        if task and self._holder and not self._holder.machine:
            known.gave_way = (known.own or self._new_hold(self._holder)).in_words()
            self._withdraw()
            words = _both_took(hold.in_words(), known.gave_way)
            self._remark(words)
            # The note goes to every book, and is news to the agent that keeps the task.
            tx.insert("added", [Note(tx.new_id(Note), task.id, tx.author, tx.now, words)])
        can_be_held = task and task.is_open and not (task.in_review or task.question)
        self._give_to(self._stand_in(task, hold) if task and can_be_held else None)
        if known.gave_way and known.gave_way not in hold.also and len(hold.also) < REMEMBERED:
            return structs.replace(hold, also=[*hold.also, known.gave_way])
        return hold

    def _send(self, holder: Session, beats: bool) -> Hold:
        """A claim that the branch has lost beats too, for whoever took it to be quiet."""
        known, there = self.known, self._hold
        own = known.own or self._new_hold(holder)
        if there:
            for name in there.also:
                if name not in own.also:
                    self._remark(_both_took(own.in_words(), one_line(name)))
            own = structs.replace(own, also=there.also)
        if beats or not there:
            own, known.sent_at = structs.replace(own, beat=own.beat + 1), self._tx.now
        known.own = own
        return own

    def _new_hold(self, holder: Session) -> Hold:
        """Without the agent's label, which may name a branch or a folder of another project."""
        name = self._names.sent_author(author(holder.who, holder.client, holder.is_agent))
        return Hold(os.urandom(8).hex(), name_in(name), self._names.machine, not holder.is_agent)

    def _stand_in(self, task: Task, hold: Hold) -> Session:
        """A session for the holder, so that its claim counts and lapses here as any other does."""
        tx, heard_at = self._tx, self.known.heard_at
        name = f"{hold.in_words()}, {hold.lasts}, in project {tx.project_of(task) or 0}"
        if found := tx.first(Session, "who = ? AND name = ?", NOBODY_HERE, name):
            if found.seen_at < heard_at or found.seen_at > tx.now:
                found = structs.replace(found, seen_at=heard_at, called_at=heard_at)
                table_of(Session).update(tx.db, found, ["seen_at", "called_at"])
            return found
        session = Session(
            *(tx.new_id(Session), NOBODY_HERE, name, name_in(hold.by) or "someone", None),
            lease=hold.lasts,
            seen_at=heard_at,
            called_at=heard_at,
            machine=hold.machine_name,
        )
        table_of(Session).insert(tx.db, [session])
        return session

    def _give_to(self, holder: Session | None) -> None:
        task, self._holder = self._task, holder
        if task and task.holder != (holder and holder.id):
            self.changed_hands = True
            fields = unclaimed(self._tx, task) | {"holder": holder and holder.id}
            self._task = self._tx.update("claimed" if holder else "released", task, **fields)

    def _remark(self, words: str) -> None:
        if task := self._task:
            self.remarks.append(f"{task.public_id} {quote(task.text, 60)}: {words}")


def _both_took(keeper: str, other: str) -> str:
    return f"{keeper} and {other} both took it between two syncs. {keeper} keeps it."
