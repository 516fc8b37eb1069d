"""Time calls on books of awkward shapes, at a usual size and at ten times that.

Arguments pick the shapes whose names hold one of them, or a database: `sqlite` or `postgres`.
"""

import gc
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil
import psycopg

from benchmarks.awkward_shapes import SHAPES
from benchmarks.harness import median_ms, print_table, scratch_machine
from duebook.store.base import Store
from tests.support.postgres import Postgres

DATABASES = ("sqlite", "postgres")


@contextmanager
def write_times():
    """Gathers how long each write transaction of this process lasts, in milliseconds."""
    times, original = [0.0], Store.transaction

    @contextmanager
    def timed(store, *, write, **options):
        with original(store, write=write, **options):
            began = time.perf_counter()
            try:
                yield
            finally:
                if write:
                    times.append((time.perf_counter() - began) * 1000)

    Store.transaction = timed
    try:
        yield times
    finally:
        Store.transaction = original


def peak_mib():
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def analyse(address):
    """What PostgreSQL's autovacuum does within a minute of a large write."""
    with psycopg.connect(address, autocommit=True) as connection:
        tables = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"
        for (table,) in connection.execute(tables).fetchall():
            connection.execute(f"VACUUM ANALYZE {table}")


def measure(shape, size, address):
    """The call's time and its longest hold on the write lock, and the memory that it adds."""
    with scratch_machine(address) as machine:
        book = machine.open(real_time=True)
        call = shape.prepare(book, size)
        if address:
            analyse(address)
        if shape.reads:
            call()  # a read is timed warm, and several times
        gc.collect()
        Path("/proc/self/clear_refs").write_text("5")  # resets the peak
        memory = psutil.Process().memory_info().rss / 2**20
        with write_times() as writes:
            elapsed = median_ms(lambda _: call(), 9 if shape.reads else 1)
        return elapsed, max(writes), max(0.0, peak_mib() - memory)


def pair(first, second):
    return " / ".join(
        f"{value:,.0f}" if value >= 10 else f"{value:.1f}" for value in (first, second)
    )


def main():
    databases = [name for name in DATABASES if name in sys.argv] or DATABASES
    words = [word for word in sys.argv[1:] if word not in DATABASES] or [""]
    shapes = [shape for shape in SHAPES if any(word in shape.name for word in words)]
    for database in databases:
        with ExitStack() as stack:
            server = database == "postgres" and stack.enter_context(Postgres(durable=True))
            rows = []
            for shape in shapes:
                sizes = (shape.size, shape.size * 10)
                runs = [measure(shape, size, server and server.new_book()) for size in sizes]
                rows.append([shape.name, pair(*sizes), *map(pair, *runs)])
                print(*rows[-1], sep="; ", file=sys.stderr)
        print_table([database, "N", "Call, ms", "Write lock, ms", "Memory, MiB"], rows)


if __name__ == "__main__":
    main()
