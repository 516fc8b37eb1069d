"""The background job of each shared project."""

from functools import partial

from duebook.book.book import Book
from duebook.book.sharing.shares import ListShares, Share
from duebook.common.caller import SERVER
from duebook.common.repository import host_name
from duebook.jobs import Job
from duebook.settings import Settings

EVERY_SECONDS = 60


def jobs(book: Book, settings: Settings) -> list[Job]:
    return [
        Job(
            each.share.job_key,
            EVERY_SECONDS,
            each.has_unsent,
            partial(_run, book, settings, each.share),
        )
        for each in book.run(ListShares(), SERVER).shares
        if _runs_here(settings, each.share)
    ]


def _runs_here(settings: Settings, share: Share) -> bool:
    """Of the machines that use one PostgreSQL book, those on which a person has run the sync."""
    if "://" not in settings.database or (share.folder or "").startswith(f"{host_name()}:"):
        return True
    from duebook.sync.memory import recall

    return recall(settings, share) is not None


def _run(book: Book, settings: Settings, share: Share) -> None:
    from duebook.sync.setup import sync_in_turn

    sync_in_turn(book, settings, share.id)
