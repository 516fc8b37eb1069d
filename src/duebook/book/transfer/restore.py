"""Restoring a backup over a book in use: what that book keeps, and how the two are joined."""

from collections.abc import Callable
from contextlib import suppress

from msgspec import Struct, field, json, structs

from duebook.book.core.command import ANYONE, Command, Result, Write
from duebook.book.core.jobs import forget_job
from duebook.book.core.record_store import USED_NUMBERS
from duebook.book.core.records import Calendar, Project, Revision, Session, Task
from duebook.book.core.tables import placeholders, table_of
from duebook.book.core.transaction import Transaction
from duebook.book.tasks.news.pending import concerns_at_stake, start_afresh
from duebook.book.tasks.news.recording import Concern
from duebook.book.transfer import backup
from duebook.book.transfer.project_matching import FormerNames, ProjectMatching, former_names
from duebook.store.base import Row

LAST_RESTORE = "last restore"
"""The counter that holds the revision of the last restore."""
ID_GAP = 10_000
"""How many ids are skipped when the book that gave out the last ones is lost."""
GRANTS = ("tokens", "apps", "shares")
"""The tables whose rows open a project to others."""

Counters = dict[str, int]


class KeptAnswer(Struct):
    """A row of `requests`, and the revision that its answer tells of."""

    row: Row
    revision: Revision


class EarlierState(Struct):
    """Where one of the book's snapshots ends."""

    counters: Counters
    at: int | None
    """The time of its last revision, which tells that from another book's of the same number."""

    @property
    def revision(self) -> int:
        return self.counters.get(Revision.table, 0)


class Carried(Result):
    """What passes from the replaced book to the restored one. A damaged book gives what it can."""

    counters: Counters = field(default_factory=Counters)
    tables: dict[str, list[Row]] = {}
    projects: list[Project] = []
    former_names: FormerNames | None = None
    """None if the history cannot be read."""
    answers: list[KeptAnswer] = []
    concerns: list[Concern] = []
    """What agents hold, or have news of. They are told of the restore."""
    sessions: list[Session] = []
    """Those agents."""
    lost: list[EarlierState] = []
    """The earlier states whose last write the book lacks, though no restore took it out."""

    @property
    def has_history(self) -> bool:
        return Revision.table in self.counters


class GetCarried(Command[Carried]):
    earlier: list[EarlierState] = []

    def apply(self, tx: Transaction) -> Carried:
        carried = Carried(projects=tx.find(Project))
        with suppress(*tx.db.damage):
            carried.counters = _counters(tx)
        for table in backup.KEPT_BY_RESTORE:
            with suppress(*tx.db.damage):
                carried.tables[table] = tx.db.rows(f"SELECT * FROM {table}")
        with suppress(*tx.db.damage):
            carried.former_names = former_names(tx)
        with suppress(*tx.db.damage):
            carried.answers = _answers(tx)
        with suppress(*tx.db.damage):
            carried.concerns = concerns_at_stake(tx)
            carried.sessions = tx.among(Session, {each.session_id for each in carried.concerns})
        carried.lost = _lost(tx, self.earlier, carried.counters)
        return carried


def _lost(tx: Transaction, earlier: list[EarlierState], counters: Counters) -> list[EarlierState]:
    since_restore = [state for state in earlier if state.revision > counters.get(LAST_RESTORE, 0)]
    times: dict[int, int] = {}
    with suppress(*tx.db.damage):
        times = _times_of(tx, [state.revision for state in since_restore])
    return [
        state
        for state in since_restore
        if state.revision > counters.get(Revision.table, 0)
        or (state.at is not None and times.get(state.revision, state.at) != state.at)
    ]


def _times_of(tx: Transaction, numbers: list[int]) -> dict[int, int]:
    return {revision.id: revision.at for revision in tx.among(Revision, numbers)}


def _counters(tx: Transaction) -> Counters:
    return dict(tx.db.rows("SELECT name, value FROM counters"))


def _answers(tx: Transaction) -> list[KeptAnswer]:
    rows = tx.db.rows("SELECT key, digest, answer, at FROM requests")
    numbers = [json.decode(answer).get("revision") or 0 for _, _, answer, _ in rows]
    revisions = {revision.id: revision for revision in tx.among(Revision, numbers)}
    pairs = zip(rows, numbers, strict=True)
    return [KeptAnswer(row, revisions[number]) for row, number in pairs if number in revisions]


class FillBook(Write[Result]):
    """Write an export's rows into a new book."""

    rows: backup.Rows

    def apply(self, tx: Transaction) -> Result:
        backup.restore(tx, self.rows, lambda _: None)
        return Result()


class Joined(Result):
    tasks: int
    events: int
    dropped_grants: int
    """Tokens and apps that would have reached a project that they were not given."""


class JoinCarried(Write[Joined]):
    """Make this book, which holds a backup, fit to take the place of the one that is replaced."""

    carried: Carried
    earlier: list[EarlierState] = []
    skips_ids: bool = False

    def apply(self, tx: Transaction) -> Joined:
        self._advance_counters(tx)
        for table in backup.KEPT_BY_RESTORE:
            # Grants that cannot be read are dropped, since the backup's may have been revoked.
            tx.db.run(f"DELETE FROM {table}")
            if rows := self.carried.tables.get(table):
                tx.db.run_many(f"INSERT INTO {table} VALUES ({placeholders(rows[0])})", rows)
        for calendar in tx.find(Calendar):  # its events are as old as the backup
            forget_job(tx, calendar.job_key)
        # They quote tasks by ids that the backup may lack, out of a permanent delete's reach.
        tx.db.run("UPDATE shares SET conflicts = '[]'")
        dropped = self._repoint_grants(tx)
        self._keep_true_answers(tx)
        start_afresh(tx, _record_restore(tx), self._carried_concerns(tx))
        count = "SELECT count(*) FROM"
        return Joined(tx.db.value(f"{count} tasks"), tx.db.value(f"{count} events"), dropped)

    def _advance_counters(self, tx: Transaction) -> None:
        known = [_counters(tx), self.carried.counters, *(each.counters for each in self.earlier)]
        gap = ID_GAP if self.skips_ids else 0
        names = set(backup.EXPORTED).union(*known) - {LAST_RESTORE, USED_NUMBERS}
        for name in names:
            if highest := max(each.get(name, 0) for each in known) + gap:
                _set_counter(tx, name, highest)
        # The restored history does not say which numbers the replaced book had used.
        _set_counter(tx, USED_NUMBERS, _counters(tx).get(Task.table, 0))

    def _repoint_grants(self, tx: Transaction) -> int:
        """A project's number may be missing from the backup, or mean another project there.

        Gives how many grants had to be dropped.
        """
        matching = ProjectMatching(tx, self.carried.projects, self.carried.former_names)
        dropped = 0
        for table in GRANTS:
            rows = tx.db.rows(f"SELECT id, project_id FROM {table} WHERE project_id IS NOT NULL")
            for grant_id, project_id in rows:
                if project := matching.granted(project_id):
                    update = f"UPDATE {table} SET project_id = ? WHERE id = ?"
                    tx.db.run(update, project.id, grant_id)
                else:
                    tx.db.run(f"DELETE FROM {table} WHERE id = ?", grant_id)
                    dropped += 1
        return dropped

    def _carried_concerns(self, tx: Transaction) -> set[Concern]:
        """By this book's session ids. A session that is newer than the backup is added to it."""
        ids: dict[int, int] = {}
        for carried in self.carried.sessions:
            session = tx.first(Session, "who = ? AND name = ?", carried.who, carried.name)
            if session is None:
                session = structs.replace(carried, id=tx.new_id(Session))
                table_of(Session).insert(tx.db, [session])
            ids[carried.id] = session.id
        concerns = (each for each in self.carried.concerns if each.session_id in ids)
        return {Concern(ids[each.session_id], each.task_id) for each in concerns}

    def _keep_true_answers(self, tx: Transaction) -> None:
        """A retry of a call that the backup lacks must be applied afresh, and no other."""
        answers = self.carried.answers
        times = _times_of(tx, [answer.revision.id for answer in answers])
        tx.db.run_many(
            "INSERT INTO requests VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
            [each.row for each in answers if times.get(each.revision.id) == each.revision.at],
        )


def _set_counter(tx: Transaction, name: str, value: int) -> None:
    tx.db.run("DELETE FROM counters WHERE name = ?", name)
    tx.db.run("INSERT INTO counters VALUES (?, ?)", name, value)


def _record_restore(tx: Transaction) -> int:
    """A revision with no changes, so that whoever follows revisions sees a later one."""
    revision = Revision(
        id=tx.new_id(Revision),
        at=tx.now,
        who=tx.caller.who,
        client=tx.caller.client,
        agent=tx.caller.agent,
        session=tx.caller.session,
        project_id=None,
        summary="restored a backup",
        size=0,
    )
    table_of(Revision).insert(tx.db, [revision])
    _set_counter(tx, LAST_RESTORE, revision.id)
    return revision.id


class ReplaceBook(Write[Joined]):
    """Replace all of this book with an export's rows, in one transaction."""

    rows: backup.Rows
    save_replaced: Callable[[backup.Rows], None]

    def apply(self, tx: Transaction) -> Joined:
        carried = GetCarried().apply(tx)
        if carried.has_history:
            self.save_replaced(backup.GetWholeBook().apply(tx).rows)
        for table in backup.EXPORTED.keys() | backup.LEFT_OUT.keys() - {"duebook", "task_trigrams"}:
            tx.db.run(f"DELETE FROM {table}")
        FillBook(self.rows).apply(tx)
        return JoinCarried(carried).apply(tx)


class LastRestore(Result):
    number: int
    """Of its revision, or 0."""


class GetLastRestore(Command[LastRestore]):
    access = ANYONE  # only the server sends it

    def apply(self, tx: Transaction) -> LastRestore:
        number = tx.db.value("SELECT value FROM counters WHERE name = ?", LAST_RESTORE)
        return LastRestore(number or 0)
