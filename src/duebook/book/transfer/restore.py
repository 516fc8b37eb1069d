"""Restoring a backup over a book in use: what that book keeps, and how the two are joined."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from msgspec import Struct, field, json, structs

from duebook.book.core.command import ANYONE, Command, Result, Write
from duebook.book.core.projects import UNSAVED
from duebook.book.core.records import Project, Revision
from duebook.book.core.tables import placeholders, table_of
from duebook.book.core.transaction import Transaction
from duebook.book.transfer import backup
from duebook.store.base import Row

LAST_RESTORE = "last restore"
"""The counter that holds the revision of the last restore."""
ID_GAP = 10_000
"""How many ids are skipped when the book that gave out the last ones is lost."""
GRANTS = ("tokens", "apps")

Counters = dict[str, int]


class KeptAnswer(Struct):
    """A row of `requests`, and the revision that its answer tells of."""

    row: Row
    revision: Revision


class Carried(Result):
    """What passes from the replaced book to the restored one. A damaged book gives what it can."""

    counters: Counters = field(default_factory=Counters)
    tables: dict[str, list[Row]] = {}
    projects: list[Project] = []
    answers: list[KeptAnswer] = []

    @property
    def has_history(self) -> bool:
        return Revision.table in self.counters

    def is_behind(self, others: Iterable[Counters]) -> bool:
        """Whether these earlier states of the book show that it has since lost its last writes."""
        latest = self.counters.get(Revision.table, 0)
        return any(other.get(Revision.table, 0) > latest for other in others)


class GetCarried(Command[Carried]):
    def apply(self, tx: Transaction) -> Carried:
        carried = Carried(projects=tx.find(Project))
        with suppress(*tx.db.damage):
            carried.counters = _counters(tx)
        for table in backup.KEPT_BY_RESTORE:
            with suppress(*tx.db.damage):
                carried.tables[table] = tx.db.rows(f"SELECT * FROM {table}")
        with suppress(*tx.db.damage):
            carried.answers = _answers(tx)
        return carried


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


class JoinCarried(Write[Joined]):
    """Make this book, which holds a backup, fit to take the place of the one that is replaced."""

    carried: Carried
    earlier: list[Counters] = []
    """The counters of the replaced book's snapshots."""
    skips_ids: bool = False

    def apply(self, tx: Transaction) -> Joined:
        self._advance_counters(tx)
        for table in backup.KEPT_BY_RESTORE:
            # Grants that cannot be read are dropped, since the backup's may have been revoked.
            tx.db.run(f"DELETE FROM {table}")
            if rows := self.carried.tables.get(table):
                tx.db.run_many(f"INSERT INTO {table} VALUES ({placeholders(rows[0])})", rows)
        self._repoint_grants(tx)
        self._keep_true_answers(tx)
        _record_restore(tx)
        count = "SELECT count(*) FROM"
        return Joined(tx.db.value(f"{count} tasks"), tx.db.value(f"{count} events"))

    def _advance_counters(self, tx: Transaction) -> None:
        known = [_counters(tx), self.carried.counters, *self.earlier]
        gap = ID_GAP if self.skips_ids else 0
        names = set(backup.EXPORTED).union(*known) - {LAST_RESTORE}
        for name in names:
            if highest := max(each.get(name, 0) for each in known) + gap:
                _set_counter(tx, name, highest)

    def _repoint_grants(self, tx: Transaction) -> None:
        """A project's number may be missing from the backup, or mean another project there."""
        granted = {project.id: project for project in self.carried.projects}
        for table in GRANTS:
            rows = tx.db.rows(f"SELECT id, project_id FROM {table} WHERE project_id IS NOT NULL")
            for grant_id, project_id in rows:
                if project := _same_project(tx, granted[project_id]):
                    update = f"UPDATE {table} SET project_id = ? WHERE id = ?"
                    tx.db.run(update, project.id, grant_id)
                else:
                    tx.db.run(f"DELETE FROM {table} WHERE id = ?", grant_id)

    def _keep_true_answers(self, tx: Transaction) -> None:
        """A retry of a call that the backup lacks must be applied afresh, and no other."""
        answers = self.carried.answers
        restored = tx.among(Revision, [answer.revision.id for answer in answers])
        times = {revision.id: revision.at for revision in restored}
        tx.db.run_many(
            "INSERT INTO requests VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING",
            [each.row for each in answers if times.get(each.revision.id) == each.revision.at],
        )


def _same_project(tx: Transaction, granted: Project) -> Project | None:
    """The project in the restored book, made if need be. None if a grant would reach another."""
    projects = tx.visible.projects
    for project in projects.by_id.values():
        has_two_origins = project.origin and granted.origin and project.origin != granted.origin
        is_same = project.name == granted.name and not has_two_origins
        if is_same or (granted.origin and project.origin == granted.origin):
            return project if project.merged_into in (None, granted.merged_into) else None
    if not projects.is_free(granted.name):
        return None
    return projects.save(structs.replace(granted, id=UNSAVED, merged_into=None))


def _set_counter(tx: Transaction, name: str, value: int) -> None:
    tx.db.run("DELETE FROM counters WHERE name = ?", name)
    tx.db.run("INSERT INTO counters VALUES (?, ?)", name, value)


def _record_restore(tx: Transaction) -> None:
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


class ReplaceBook(Write[Joined]):
    """Replace all of this book with an export's rows, in one transaction."""

    rows: backup.Rows
    save_replaced: Callable[[backup.Rows], None]

    def apply(self, tx: Transaction) -> Joined:
        carried = GetCarried().apply(tx)
        if carried.has_history:
            self.save_replaced(backup.GetWholeBook().apply(tx).rows)
        for table in backup.EXPORTED.keys() | backup.LEFT_OUT.keys() - {"duebook"}:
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
