"""The commands of one round with a branch: merge it, collect what it lacks, and record the push.

A process may be killed between any two, and others may write. Until the last, all that was changed
here still counts as unsent. Most rounds find nothing new, so the merge is imported late.
"""

from collections.abc import Collection

from msgspec import structs

from duebook.book.core.command import Command, Result, Write
from duebook.book.core.projects import UNSAVED
from duebook.book.core.records import Project, Task
from duebook.book.core.transaction import Transaction
from duebook.book.merge.removals import refuse_mass_removal
from duebook.book.sharing.claims import Claim, exchange_claims
from duebook.book.sharing.files import REMOVED, kind_of
from duebook.book.sharing.names import Identity, Names
from duebook.book.sharing.overview import Overview, overview_of
from duebook.book.sharing.parcels import Fetched, Outgoing, Received
from duebook.book.sharing.seen import SeenFiles
from duebook.book.sharing.shares import (
    Share,
    keep_conflicts,
    require_share,
    start_share,
    update_share,
)
from duebook.common.errors import Code, Refusal

FOLDERS_KEPT = 200


class Merge(Result):
    share: Share
    received: Received
    claims: dict[str, Claim]
    """All that the branch should have."""
    changed_hands: set[str]
    """The uids of the tasks whose claims this round brings in or sends."""


class MergeBranch(Write[Merge]):
    """As one revision."""

    share: Share
    """With the `own_folders` of the machine that runs the round."""
    fetched: Fetched
    identity: Identity
    confirmed: bool = False

    def apply(self, tx: Transaction) -> Merge:
        tx.is_refresh = True
        share, fetched = require_share(tx, self.share.id), self.fetched
        if share.commit != self.share.commit:
            raise Refusal(Code.CONFLICT, "Another sync of this project is running. Try again.")
        if share.commit is None:
            share = _add_folders(tx, share, self.share.own_folders)
        names, received = Names(tx, share.project_id, self.identity), Received()
        if fetched.files or fetched.damaged or fetched.absent or fetched.is_whole:
            from duebook.book.sharing.incoming_branch import merge_files

            received = merge_files(tx, share, fetched, names, confirmed=self.confirmed)
            share = keep_conflicts(tx, share.id, received.conflicts)
        # Only now, as the bases of the merge have their paths as they were cut until now.
        share = _add_folders(tx, share, self.share.own_folders)
        claims, remarks, held = exchange_claims(tx, share.project_id, fetched.claims, names)
        received.remarks += remarks
        return Merge(update_share(tx, share, commit=fetched.commit), received, claims, held)


def _add_folders(tx: Transaction, share: Share, own: dict[str, str]) -> Share:
    """A file with a path in a new one is sent again, or it would stay whole and seem edited."""
    if own.items() <= share.own_folders.items():
        return share
    earlier = [each for each in share.own_folders.items() if each[0] not in own]
    folders = dict([*earlier, *own.items()][-FOLDERS_KEPT:])
    unsent = sorted({*share.unsent, *SeenFiles(tx, share).paths()})
    return update_share(tx, share, own_folders=folders, unsent=unsent)


class Collected(Result):
    outgoing: Outgoing
    overview: Overview | None
    """None while there is nothing to send."""


class GetOutgoing(Command[Collected]):
    share: Share
    identity: Identity
    needs_overview: bool = False
    confirmed: bool = False

    def apply(self, tx: Transaction) -> Collected:
        share = require_share(tx, self.share.id)
        if share.revision == tx.latest_revision() and not (share.unsent or self.needs_overview):
            return Collected(Outgoing(share.revision), None)
        from duebook.book.sharing.holdings import Holdings
        from duebook.book.sharing.outgoing import Collector
        from duebook.book.transfer.restore import GetLastRestore

        holdings = Holdings(tx, share)
        outgoing = Collector(holdings, Names(tx, share.project_id, self.identity)).collect()
        if (lost := len(outgoing.removed)) and not self.confirmed:
            refuse_mass_removal(lost, holdings.count() + lost, "that the other books have")
        outgoing.lacks_records |= GetLastRestore().apply(tx).number > share.revision
        is_needed = outgoing.files or self.needs_overview
        return Collected(outgoing, overview_of(holdings) if is_needed else None)


class Noted(Result):
    is_current: bool


class NoteSending(Write[Noted]):
    """Before the push, so that a later round knows this book's own edits when it meets them."""

    share: Share
    outgoing: Outgoing

    def apply(self, tx: Transaction) -> Noted:
        share, outgoing = require_share(tx, self.share.id), self.outgoing
        tasks = {
            each.record_id
            for each in outgoing.seen
            if kind_of(each.path) is Task and each.sent and REMOVED not in each.sent.base
        }
        if tx.latest_revision() != outgoing.revision and _is_outdated(tx, share, outgoing, tasks):
            return Noted(is_current=False)
        SeenFiles(tx, share).save(outgoing.seen)
        return Noted(is_current=True)


def _is_outdated(tx: Transaction, share: Share, outgoing: Outgoing, tasks: Collection[int]) -> bool:
    """Words that have just been deleted permanently must not be stored again, or sent."""
    from duebook.book.sharing.holdings import Holdings
    from duebook.book.transfer.restore import GetLastRestore

    is_restored = GetLastRestore().apply(tx).number > outgoing.revision
    return is_restored or bool(Holdings(tx, share).erased(tasks))


class RecordSent(Write[Result]):
    share: Share
    outgoing: Outgoing
    commit: str | None

    def apply(self, tx: Transaction) -> Result:
        share, outgoing = require_share(tx, self.share.id), self.outgoing
        files = SeenFiles(tx, share)
        is_current = tx.latest_revision() == outgoing.revision
        seen = outgoing.seen if is_current else files.at(outgoing.files).values()
        for each in seen:
            each.confirm()
        files.save(seen)
        damaged = {path: why for path, why in share.damaged.items() if path not in outgoing.files}
        update_share(
            tx, share, commit=self.commit, revision=outgoing.revision, unsent=[], damaged=damaged
        )
        return Result()


class Previewed(Result):
    merge: Merge
    outgoing: Outgoing


class PreviewRound(Write[Previewed]):
    """Merge, collect and take it all back. The share, and its project, need not be stored."""

    merge: MergeBranch

    def apply(self, tx: Transaction) -> Previewed:
        roll_back, share = tx.savepoint(), self.merge.share
        if share.project_id == UNSAVED:
            project = tx.visible.projects.save(Project(UNSAVED, ""))
            share = structs.replace(share, project_id=project.id)
            tx.visible.forget()
        share = share if share.id else start_share(tx, share)
        merge = structs.replace(self.merge, share=share, confirmed=True).apply(tx)
        tx.write_history()
        outgoing = GetOutgoing(share, self.merge.identity, confirmed=True).apply(tx).outgoing
        roll_back()
        return Previewed(merge, outgoing)
