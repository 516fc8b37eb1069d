"""Finding a source by its format and name. A source's row has no history: its links have."""

from msgspec import structs

from duebook.book.core.projects import UNSAVED
from duebook.book.core.records import Source
from duebook.book.core.tables import table_of
from duebook.book.core.transaction import Transaction

ANY_FILE = ""
"""The name of a format's source for items that have a uid, and so are the same in any file."""
GIT = "git "
"""With a project's id, the format of its shared branch."""


def source_called(tx: Transaction, format_name: str, name: str) -> Source:
    """The stored source, or else one that is stored with its first link."""
    found = tx.first(Source, "format = ? AND name = ? ORDER BY id DESC", format_name, name)
    return found or Source(UNSAVED, format_name, name)


def stored_source(tx: Transaction, source: Source) -> Source:
    """The source with its number, stored under the name that it has."""
    if not tx.writes:
        return source
    if source.id == UNSAVED and source.name == ANY_FILE:  # another kind of record may have made it
        source = source_called(tx, source.format, ANY_FILE)
    if source.id == UNSAVED:
        source = structs.replace(source, id=tx.new_id(Source))
        table_of(Source).insert(tx.db, [source])
    elif source != tx.get(Source, source.id):
        table_of(Source).update(tx.db, source, ["name"])
    return source
