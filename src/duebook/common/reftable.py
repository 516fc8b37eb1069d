"""Looking one reference up in git's binary tables, as its technical/reftable page lays them out."""

from bisect import bisect_right
from collections.abc import Iterator
from mmap import ACCESS_READ, mmap
from pathlib import Path

DELETION, SYMBOLIC = 0, 3
"""The other two kinds of record hold one object's id, or two."""


def is_in_tables(folder: str, name: bytes) -> bool:
    try:
        for table in reversed(Path(folder, "tables.list").read_text("utf-8").split()):
            with (
                Path(folder, table).open("rb") as file,
                mmap(file.fileno(), 0, access=ACCESS_READ) as data,
            ):
                if (kind := _kind_of(data, name)) is not None:
                    return kind != DELETION
    except (OSError, ValueError, IndexError, StopIteration):
        pass  # as when git replaces a table meanwhile
    return False


def _kind_of(data: mmap, name: bytes) -> int | None:
    """Only the block that would hold `name` is read."""
    header = 24 if data[4] == 1 else 28
    id_size = 32 if data[24:header] == b"s256" else 20
    block_size = int.from_bytes(data[5:8]) or len(data)

    def records(block: int) -> Iterator[tuple[bytes, int]]:
        at = block or header
        end = block + int.from_bytes(data[at + 1 : at + 4])
        end -= 2 + 3 * int.from_bytes(data[end - 2 : end])  # the table of restarts
        at, key = at + 4, b""
        while at < end:
            kept, at = _varint(data, at)
            packed, at = _varint(data, at)
            length, kind = divmod(packed, 8)
            key = key[:kept] + data[at : at + length]
            _, at = _varint(data, at + length)
            size, at = _varint(data, at) if kind == SYMBOLIC else (kind * id_size, at)
            at += size
            yield key, kind

    blocks: list[int] = []
    for block in range(0, len(data), block_size):
        if data[block or header] != ord("r"):
            break
        blocks.append(block)
    after = bisect_right(blocks, name, key=lambda block: next(records(block))[0])
    return dict(records(blocks[after - 1])).get(name) if after else None


def _varint(data: mmap, at: int) -> tuple[int, int]:
    """The number at `at`, and where the next thing begins."""
    value = data[at] & 0x7F
    while data[at] & 0x80 and value < 2**64:
        at += 1
        value = (value + 1) << 7 | data[at] & 0x7F
    return value, at + 1
