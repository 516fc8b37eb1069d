"""The one loop behind every server: it rings reminders, and starts the jobs that are due.

A job runs in a process of its own, so that it slows no call and survives its server's being killed.
"""

import logging
import threading
import time
from collections import Counter
from collections.abc import Generator
from contextlib import contextmanager, suppress
from math import inf
from subprocess import PIPE, Popen, TimeoutExpired

from duebook.background.children import start_detached, start_job
from duebook.background.listing import all_jobs
from duebook.book.auth.servers import LEASE_SECONDS, Announce
from duebook.book.book import Book
from duebook.book.core.jobs import GetJobs, JobStatus, ReserveJob
from duebook.book.integrity import may_exist
from duebook.common.caller import SERVER
from duebook.common.errors import Refusal
from duebook.jobs import Job
from duebook.notifications.desktop import has_desktop
from duebook.notifications.ringing import Ringer
from duebook.settings import Settings
from duebook.sync.memory import has_copies

TICK_SECONDS = 1
IDLE_SECONDS = 5
"""How often the jobs are listed while nothing is written."""
PAUSE_SECONDS = 2
LONGEST_PAUSE_SECONDS = 120
"""The pause between two runs of a job doubles with each one that was in vain, up to this."""
LAST_RUN_SECONDS = 30
REST_PER_WORK = 50
"""In a very large book the loop slows down, to stay within 2% of a core."""
LONGEST_TICK_SECONDS = 10

log = logging.getLogger(__name__)


def is_due(job: Job, status: JobStatus | None, now: int, repeats: int = 0) -> bool:
    """`repeats` counts the runs that left the same work waiting, as when the process crashes."""
    if status is None:
        return job.has_work or job.every < inf
    pause = min(PAUSE_SECONDS * 2 ** max(status.failures, repeats), LONGEST_PAUSE_SECONDS)
    wait = pause if job.has_work else max(pause, job.every)
    return abs(now - status.tried_at) / 1000 >= wait and not status.is_running(now)


class Scheduler:
    def __init__(self, book: Book, settings: Settings, url: str | None = None) -> None:
        """`url` is where this process serves the board, if it does."""
        self._book = book
        self._settings = settings
        self._url = url
        # A process with nowhere to show a reminder leaves it to one that has.
        self._ringer = Ringer(book) if url or has_desktop() else None
        self._children: dict[str, Popen[bytes]] = {}
        self._starts: Counter[str] = Counter()
        """How often each job that has work was started since the book last changed."""
        self._announced_at = time.time()
        self._listed = (0, 0)
        """The latest revision when the jobs were last listed, and the time."""
        self._has_jobs = self._has_seen_work = False
        self._stopped = threading.Event()
        self._finishing = threading.Lock()
        self._stand_in: Popen[bytes] | None = None

    def start(self) -> None:
        if has_copies(self._settings):  # an agent may write, and be killed, before the first tick
            self._keep_stand_in()
        threading.Thread(target=self._loop, daemon=True).start()

    def finish(self) -> None:
        """Stop, and send what still waits to go out."""
        with self._finishing, suppress(Refusal, OSError, TimeoutExpired):
            if self._stopped.is_set():
                return
            self._stopped.set()
            jobs = self._jobs() if may_exist(self._book.address) else []
            children = [start_job(self._settings, job.key) for job in jobs if job.has_work]
            deadline = time.monotonic() + LAST_RUN_SECONDS
            if self._stand_in:
                self._stand_in.communicate(b"done", LAST_RUN_SECONDS)
            for child in children:
                child.wait(deadline - time.monotonic())

    def _keep_stand_in(self) -> None:
        with self._finishing, suppress(OSError):
            if not (self._stand_in or self._stopped.is_set()):
                module = "duebook.background.stand_in"
                self._stand_in = start_detached(self._settings, module, stdin=PIPE)

    def _jobs(self) -> list[Job]:
        # A job's process reads config.toml as it is now, so the two must agree.
        return all_jobs(self._book, self._settings.fresh())

    def _loop(self) -> None:
        rest, was_failing = 0 if self._url else TICK_SECONDS, False
        while not self._stopped.wait(rest):
            began = time.thread_time()
            try:
                if self._url or may_exist(self._book.address):
                    self._tick()
                was_failing = False
            except Exception as error:  # the next round tries again
                if not was_failing:
                    log.warning("Reminders and background jobs are held up for now: %s", error)
                was_failing = True
            worked = time.thread_time() - began
            rest = min(max(TICK_SECONDS, worked * REST_PER_WORK), LONGEST_TICK_SECONDS)

    def _tick(self) -> None:
        now = time.time()  # not the monotonic clock, which may stand still during sleep
        if self._url and abs(now - self._announced_at) > LEASE_SECONDS / 3:
            self._book.run(Announce(self._url), SERVER)
            self._announced_at = now
        if self._ringer:
            self._ringer.check()
        self._start_due_jobs()
        if self._has_jobs:
            self._keep_stand_in()

    def _start_due_jobs(self) -> None:
        self._children = {key: each for key, each in self._children.items() if each.poll() is None}
        found = self._book.run(GetJobs(), SERVER)
        revision, listed_at = self._listed
        is_idle = found.as_of == revision and not self._has_seen_work
        if is_idle and abs(found.now - listed_at) < IDLE_SECONDS * 1000:
            return
        jobs = self._jobs()
        self._listed = (found.as_of, found.now)
        self._has_jobs = bool(jobs)
        self._has_seen_work = any(job.has_work for job in jobs)
        for job in jobs:
            if found.as_of != revision or not job.has_work:
                del self._starts[job.key]
            status, repeats = found.statuses.get(job.key), self._starts[job.key]
            if job.key in self._children or not is_due(job, status, found.now, repeats):
                continue
            if self._book.run(ReserveJob(job.key, status), SERVER).granted:
                self._children[job.key] = start_job(self._settings, job.key)
                self._starts[job.key] += 1


@contextmanager
def running(book: Book, settings: Settings) -> Generator[Scheduler]:
    scheduler = Scheduler(book, settings)
    scheduler.start()
    try:
        yield scheduler
    finally:
        scheduler.finish()
