"""One sync: fetch, merge and push, and all of it again if another push came first."""

import random
import time

from msgspec import Struct

from duebook.book.book import Book
from duebook.book.core.projects import NO_PROJECT
from duebook.book.sharing.names import Identity
from duebook.book.sharing.parcels import Outgoing
from duebook.book.sharing.rounds import (
    GetOutgoing,
    Merge,
    MergeBranch,
    NoteSending,
    PreviewRound,
    RecordSent,
)
from duebook.book.sharing.shares import Share
from duebook.common.caller import SYNC
from duebook.common.errors import Code, Refusal
from duebook.common.text import join_limited, plural
from duebook.git.branch import Branch
from duebook.sync.layout import MANIFEST, README, Tip

TRIES = 12
SHOWN = 20
HISTORY_REMAINS = (
    "What was deleted permanently goes from the branch and from every book, but git's history "
    "still has its words."
)


class SyncResult(Struct):
    """The counts are of tasks, lists and decisions."""

    dry_run: bool = False
    received: int = 0
    removed: int = 0
    """Of those received."""
    sent: int = 0
    claims: int = 0
    """How many began or ended, here or elsewhere."""
    conflicts: list[str] = []
    skipped: list[str] = []
    remarks: list[str] = []
    commit: str | None = None
    """The branch's, afterwards."""
    revision: int | None = None
    """The last that the merge wrote here."""

    def sentences(self) -> list[str]:
        received, sent = plural(self.received, "change"), plural(self.sent, "change")
        if self.dry_run:
            lines = [f"Would receive {received} and send {sent}."]
        elif self.received or self.sent:
            lines = [f"Received {received} and sent {sent}."]
        else:
            lines = [] if self.claims else ["Nothing new, here or on the branch."]
        if self.claims:
            lines.append(
                f"{'Would update' if self.dry_run else 'Updated'} {plural(self.claims, 'claim')}."
            )
        for sentences in (self.conflicts, self.skipped, self.remarks):
            lines += sentences[:SHOWN]
            if len(sentences) > SHOWN:
                lines.append(f"And {len(sentences) - SHOWN:,} more, which --json lists.")
        return lines

    def add_merge(self, merge: Merge, tip: Tip) -> None:
        received = merge.received
        self.received += len(received.changed)
        self.removed += received.removed
        self.claims = max(self.claims, len(merge.changed_hands))
        self.conflicts += [each for each in received.conflicts if each not in self.conflicts]
        self.remarks += received.remarks
        self.skipped = [
            f"Skipped {path}: {reason} Repair or delete it on the branch."
            for path, reason in (tip.damaged | merge.share.damaged).items()
        ]
        self.commit, self.revision = tip.commit, merge.revision or self.revision
        self._tell_of_history(received.erased)

    def add_sent(self, outgoing: Outgoing) -> None:
        self.sent = len(outgoing.files)
        self.skipped += [f"{each} is too large to be sent." for each in outgoing.too_large]
        if outgoing.removed:
            self.remarks.append(f"Removed from the branch: {join_limited(outgoing.removed, 20)}.")
        self._tell_of_history(outgoing.erased)

    def _tell_of_history(self, erased: int) -> None:
        if erased and HISTORY_REMAINS not in self.remarks:
            self.remarks.insert(0, HISTORY_REMAINS)


def sync_once(
    book: Book,
    share: Share,
    branch: Branch,
    identity: Identity,
    *,
    dry_run: bool = False,
    confirmed: bool = False,
) -> SyncResult:
    """Only if it is `confirmed` may much of the project be removed, here or on the branch.

    A dry run also takes a share that is not stored.
    """
    result = SyncResult(dry_run)
    if dry_run:
        tip = Tip(branch)
        merging = MergeBranch(share, tip.changes_for(share, whole=False), identity)
        preview = book.run(PreviewRound(merging, project=NO_PROJECT), SYNC)
        result.add_merge(preview.merge, tip)
        result.add_sent(preview.outgoing)
        return result
    try:
        _exchange(book, share, branch, identity, confirmed, result)
    except Refusal as refusal:
        if refusal.code == Code.TOO_MANY:
            advice = "Remove the files that do not belong there."
            reason = str(refusal).removesuffix("Split it.")
            message = f"The branch was not read. {reason}{advice}"
            raise Refusal(refusal.code, message, **refusal.details) from None
        # The merge stands, and no later sync tells all of it. The message itself is stored as the
        # job's error, where a permanent delete would not reach a task's words.
        if result.received or result.conflicts or result.remarks:
            refusal.details["merged"] = result.sentences()[0 if result.received else 1 :]
        if refusal.code == Code.REMOVES_MANY:
            advice = (
                "Nothing was removed or sent. Run `duebook sync --dry-run` to see which, and "
                "`duebook sync --yes` to go ahead."
            )
            raise Refusal(refusal.code, f"{refusal} {advice}", **refusal.details) from None
        raise
    return result


def _exchange(
    book: Book,
    share: Share,
    branch: Branch,
    identity: Identity,
    confirmed: bool,
    result: SyncResult,
) -> None:
    whole = False
    for attempt in range(TRIES):
        tip = Tip(branch)
        fetched = tip.changes_for(share, whole=whole)
        merge = book.run(MergeBranch(share, fetched, identity, confirmed, project=NO_PROJECT), SYNC)
        result.add_merge(merge, tip)
        share, is_new = merge.share, MANIFEST in tip.missing
        collecting = GetOutgoing(share, identity, is_new, confirmed, project=NO_PROJECT)
        collected = book.run(collecting, SYNC)
        outgoing = collected.outgoing
        if whole := outgoing.lacks_records and not fetched.is_whole:
            continue
        files = tip.missing | outgoing.files | tip.claims_file(merge.claims)
        if collected.overview:
            from duebook.sync.readme import readme

            files[README] = readme(collected.overview)
        noting = NoteSending(share, outgoing, project=NO_PROJECT)
        if outgoing.files and not book.run(noting, SYNC).is_current:
            continue
        if files:
            result.commit = branch.write(tip.commit, files, _message(outgoing))
            if not branch.push(result.commit):
                time.sleep(random.uniform(0, 0.05 * attempt))  # or racers would stay in step
                continue
        if files or share.unsent or share.revision != outgoing.revision:
            book.run(RecordSent(share, outgoing, result.commit, project=NO_PROJECT), SYNC)
        result.add_sent(outgoing)
        return
    raise Refusal(
        Code.CONFLICT,
        f"Others pushed first, {TRIES} times in a row. The work stays here, and goes with the "
        "next sync.",
    )


def _message(outgoing: Outgoing) -> str:
    """It has no words of a task, and starts no build."""
    what = plural(len(outgoing.files), "change") if outgoing.files else "no change to the tasks"
    return f"Sync the backlog: {what} [skip ci]\n"
