"""Which projects are shared, with what remote, and how far each has been exchanged."""

from msgspec import Struct, structs

from duebook.book.core.command import Command, Result, Write, needs
from duebook.book.core.jobs import JobStatus, forget_job, job_status
from duebook.book.core.projects import UNSAVED
from duebook.book.core.records import Record, Source
from duebook.book.core.tables import table_of
from duebook.book.core.transaction import Transaction
from duebook.book.merge.sources import ANY_FILE, GIT, source_called
from duebook.common.caller import TODO_READ
from duebook.common.errors import Code, Refusal
from duebook.common.repository import Repository

SYNCED = "synced"
"""The history's word for what a sync took from the branch."""
CONFLICTS_KEPT = 200
CLONE, HOME = ".", "~"


class Share(Record, frozen=True):
    """The person has agreed to share a project. It has no history, and no export holds it."""

    table = "shares"

    project_id: int | None
    """None for the person's own lists."""
    remote: str
    """A remote's name in the clone, or a URL without credentials."""
    address: str
    """Where that led when the person agreed."""
    folder: str | None = None
    """The clone, as `host:path`."""
    commit: str | None = None
    """The last one that was merged or pushed."""
    revision: int = 0
    """The branch has what was changed here up to this one."""
    unsent: list[str] = []
    """The files of which a merge has found that the book may have a later version."""
    incomplete: list[str] = []
    """The files that name a task or list that the branch lacks."""
    damaged: dict[str, str] = {}
    """The files that are neither read nor written, each with the reason."""
    conflicts: list[str] = []
    """Those of which nobody has been told, as the sync ran in the background or was cut short."""
    is_off: bool = False
    """It is remembered, so that a private plan is not taken up again with another remote."""
    own_folders: dict[str, str] = {}
    """Each clone and home that it was synced from, with `CLONE` or `HOME`.

    Earlier ones stay, or a sync from another would take their paths for edits.
    """

    @property
    def job_key(self) -> str:
        return f"sync {self.project_id or 0}"


def share_of(tx: Transaction, project_id: int | None) -> Share | None:
    return tx.first(Share, "coalesce(project_id, -1) = ?", -1 if project_id is None else project_id)


def require_share(tx: Transaction, share_id: int) -> Share:
    """The person may end it at any time."""
    share = tx.get(Share, share_id)
    if share is None or not _is_live(tx, share):
        raise Refusal(Code.NOT_FOUND, "This project is not shared any more. Run `duebook sync`.")
    return share


def _is_live(tx: Transaction, share: Share) -> bool:
    """The person's yes does not cover the project that a shared one was merged into."""
    project = tx.visible.projects.by_id.get(share.project_id or 0)
    return not share.is_off and (not project.merged_into if project else share.project_id is None)


def update_share(tx: Transaction, share: Share, **fields: object) -> Share:
    changed = structs.replace(share, **fields)
    if names := table_of(Share).differing(share, changed):
        table_of(Share).update(tx.db, changed, names)
    return changed


def keep_conflicts(tx: Transaction, share_id: int, sentences: list[str]) -> Share:
    share = require_share(tx, share_id)
    kept = list(dict.fromkeys([*share.conflicts, *sentences]))
    return update_share(tx, share, conflicts=kept[-CONFLICTS_KEPT:])


def source_of(tx: Transaction, share: Share) -> Source:
    """Its links outlive the share, and pass to a project that this one is merged into."""
    merged = tx.visible.projects.merged_with(share.project_id) if share.project_id else []
    sources = [source_called(tx, f"{GIT}{n}", ANY_FILE) for n in (share.project_id or 0, *merged)]
    return next((each for each in sources if each.id != UNSAVED), sources[0])


def changes_since(tx: Transaction, share: Share) -> tuple[str, list[object]]:
    """The SQL, from `FROM` on, for the changes made here that the branch may lack.

    What has left the project is found by its link.
    """
    is_linked = (
        "SELECT 1 FROM links WHERE links.kind = changes.kind "
        "AND links.record_id = changes.record_id AND source_id = ?"
    )
    return (
        "FROM changes WHERE revision > ? AND action <> ? "
        "AND kind IN ('tasks', 'notes', 'lists', 'decisions') "
        f"AND (coalesce(project_id, 0) = ? OR EXISTS ({is_linked}))",
        [share.revision, SYNCED, share.project_id or 0, source_of(tx, share).id],
    )


def has_unsent(tx: Transaction, share: Share) -> bool:
    # Not at the top: `prime` and every server load this file, and most books share nothing.
    from duebook.book.sharing.claims import claims_are_due

    if share.unsent or share.commit is None or claims_are_due(tx, share.project_id):
        return True
    changes, values = changes_since(tx, share)
    return bool(tx.db.rows(f"SELECT 1 {changes} LIMIT 1", *values))


class Shared(Struct):
    share: Share
    project: str | None
    has_unsent: bool
    status: JobStatus | None


def _describe(tx: Transaction, share: Share) -> Shared:
    name = tx.visible.project_name(share.project_id)
    return Shared(share, name, has_unsent(tx, share), job_status(tx, share.job_key))


class Shares(Result):
    shares: list[Shared]


class ListShares(Command[Shares]):
    """All that the caller may see, whichever project it is in."""

    access = needs(TODO_READ)

    def apply(self, tx: Transaction) -> Shares:
        granted = (each for each in tx.find(Share) if tx.visible.is_granted(each.project_id))
        return Shares([_describe(tx, each) for each in granted if _is_live(tx, each)])


class Sharing(Result):
    project_id: int | None
    """For a `Share` that is not saved, as a dry run takes it."""
    shared: Shared | None
    last: Share | None
    """The same share, or one that was turned off."""
    repository: Repository | None
    """The project's own, if the caller is in it."""


class GetShare(Command[Sharing]):
    """Of the caller's project or, outside any, of the person's own lists."""

    def apply(self, tx: Transaction) -> Sharing:
        share = share_of(tx, tx.visible.project_id)
        shared = _describe(tx, share) if share and not share.is_off else None
        return Sharing(tx.visible.project_id, shared, share, tx.visible.own_repository())


class Started(Result):
    share: Share


def start_share(tx: Transaction, wanted: Share) -> Share:
    """With another address it starts afresh, under a new id that a running sync does not know."""
    share = share_of(tx, wanted.project_id)
    if share and share.address == wanted.address:
        return update_share(tx, share, remote=wanted.remote, folder=wanted.folder, is_off=False)
    own_folders = share.own_folders if share else {}
    table_of(Share).delete(tx.db, [share] if share else [])
    share = structs.replace(wanted, id=tx.new_id(Share), own_folders=own_folders)
    table_of(Share).insert(tx.db, [share])
    return share


class StartShare(Write[Started]):
    """Share the caller's project, or say where its remote or clone now is."""

    remote: str
    address: str
    folder: str | None = None

    def apply(self, tx: Transaction) -> Started:
        project = tx.visible.project
        project_id = project and tx.visible.projects.stored_id(project)
        wanted = Share(UNSAVED, project_id, self.remote, self.address, self.folder)
        return Started(start_share(tx, wanted))


class Taken(Result):
    conflicts: list[str]


class TakeConflicts(Write[Taken]):
    """For whoever is about to show them."""

    share_id: int

    def apply(self, tx: Transaction) -> Taken:
        if share := tx.get(Share, self.share_id):
            update_share(tx, share, conflicts=[])
        return Taken(share.conflicts if share else [])


class Ended(Result):
    share: Share | None
    """None if the project was not shared."""


class EndShare(Write[Ended]):
    def apply(self, tx: Transaction) -> Ended:
        share = share_of(tx, tx.visible.project_id)
        if share is None or share.is_off:
            return Ended(None)
        forget_job(tx, share.job_key)
        return Ended(update_share(tx, share, is_off=True))
