"""Sends what a server has left unsent, if that server is killed with no time to do so.

It waits on a pipe from the server, with next to nothing loaded. A server that ends in good order
writes to the pipe first. The system closes it for one that does not.
"""

import sys


def start_waiting_jobs() -> None:
    from duebook.background.children import start_job
    from duebook.background.listing import all_jobs
    from duebook.book.book import Book
    from duebook.book.integrity import may_exist
    from duebook.settings import Settings

    settings = Settings()
    if may_exist(settings.database):
        with Book(settings.database, language=settings.language) as book:
            for job in all_jobs(book, settings):
                if job.has_work:
                    start_job(settings, job.key)


if __name__ == "__main__" and not sys.stdin.buffer.read(1):
    start_waiting_jobs()
