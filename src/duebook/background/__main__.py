"""`python -m duebook.background KEY` runs one job. Its outcome is recorded in the book."""

import sys
from contextlib import suppress

from duebook.background.listing import all_jobs
from duebook.book.book import Book
from duebook.common.errors import Refusal
from duebook.jobs import turn
from duebook.settings import Settings


def run_job(key: str) -> None:
    settings = Settings()
    with Book(settings.database, language=settings.language) as book, suppress(Refusal):
        if not any(job.key == key for job in all_jobs(book, settings)):
            return
        with turn(book, key):
            # Listed again, since it may have been changed or turned off during the wait.
            for job in all_jobs(book, settings):
                if job.key == key:
                    job.run()


if __name__ == "__main__":
    run_job(sys.argv[1])
