"""The background job of each shared project."""

from functools import partial
from pathlib import Path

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
        if _is_here(each.share)
    ]


def _is_here(share: Share) -> bool:
    """Several machines may use one PostgreSQL book, and a container may change its name."""
    host, _, clone = (share.folder or "").partition(":")
    return not clone or host == host_name() or Path(clone).is_dir()


def _run(book: Book, settings: Settings, share: Share) -> None:
    from duebook.sync.setup import sync_in_turn

    sync_in_turn(book, settings, share.id)
