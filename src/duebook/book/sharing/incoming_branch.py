"""Merging the files that were fetched, kind by kind, and noting what is left to send."""

from collections import defaultdict

from duebook.book.core.records import Decision, Task, TaskList
from duebook.book.core.tables import to_json
from duebook.book.core.transaction import Transaction
from duebook.book.merge.removals import refuse_mass_removal
from duebook.book.sharing.files import File, Kind, kind_of
from duebook.book.sharing.holdings import Holdings
from duebook.book.sharing.incoming_records import DecisionArrivals, ListArrivals
from duebook.book.sharing.incoming_tasks import TaskArrivals
from duebook.book.sharing.names import Names
from duebook.book.sharing.parcels import Fetched, Received
from duebook.book.sharing.shares import (
    Share,
    update_share,
)
from duebook.book.transfer.limits import TEXT_LIMIT, check_count, check_import_size


def merge_files(
    tx: Transaction, share: Share, fetched: Fetched, names: Names, *, confirmed: bool
) -> Received:
    holdings, received = Holdings(tx, share), Received()
    known = holdings.count()
    _merge(holdings, fetched, names, received)
    if not confirmed:
        lost = received.removed + len(received.archived)
        refuse_mass_removal(lost, max(known, lost))
    update_share(tx, share, **_state_after(holdings, fetched, received))
    return received


def _merge(holdings: Holdings, fetched: Fetched, names: Names, received: Received) -> None:
    files: defaultdict[Kind, list[File]] = defaultdict(list)
    for file in sorted(fetched.files, key=_filing_order):
        files[kind_of(file.path)].append(file)
    entries = [file.record for file in files[Task] if file.record]
    check_import_size(entries, len(fetched.files) - len(entries))
    kept = (to_json([it.unknown, it.marks]) for it in fetched.files)
    check_count(sum(map(len, kept)), TEXT_LIMIT, "characters of marks and unknown fields")
    tasks = TaskArrivals(holdings, files[Task], names, received)
    lists = ListArrivals(holdings, files[TaskList], tasks.needed_lists(), received)
    tasks.run(lists.ids())
    lists.finish()
    DecisionArrivals(holdings, files[Decision], names, received).run()


def _state_after(holdings: Holdings, fetched: Fetched, received: Received) -> dict[str, object]:
    """A file that the branch has lost is sent again: absence removes nothing."""
    share, seen = holdings.share, holdings.seen
    read = {file.path for file in fetched.files} | fetched.damaged.keys()
    absent = set(seen.paths() if fetched.is_whole else fetched.absent) - read
    lost = seen.at(absent)
    for each in lost.values():
        each.behind, each.sent = True, None
    seen.save(lost.values())

    def is_unread(path: str) -> bool:
        return not (fetched.is_whole or path in read or path in absent)

    damaged = {path: why for path, why in share.damaged.items() if is_unread(path)}
    damaged |= fetched.damaged | received.damaged
    incomplete = {path for path, each in seen.by_path.items() if each.unmet and path in read}
    # What was changed here was passed over while its file was damaged.
    starts_again = fetched.is_whole or not share.damaged.keys() <= damaged.keys()
    return {
        "revision": 0 if starts_again else share.revision,
        "unsent": sorted({*share.unsent, *received.unsent, *lost}),
        "incomplete": sorted({*filter(is_unread, share.incomplete), *incomplete}),
        "damaged": damaged,
    }


def _filing_order(file: File) -> tuple[int, str, str]:
    """New records get their ids in the order in which they were made."""
    record = file.record
    return getattr(record, "number", None) or 0, getattr(record, "at", None) or "", file.path
