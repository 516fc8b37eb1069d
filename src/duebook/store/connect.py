"""Choosing the store for an address."""

from duebook.common.errors import Code, Refusal
from duebook.store.base import Store


def store_at(address: str) -> Store:
    """A store for a file or a `postgresql://` address. It connects at its first transaction."""
    if "://" not in address:
        from duebook.store.sqlite import SqliteStore

        return SqliteStore(address)
    if not address.startswith(("postgresql://", "postgres://")):
        raise Refusal(Code.BAD_SETTING, "DUEBOOK_DB is a file's path or a postgresql:// address.")
    try:
        from duebook.store.postgres import PostgresStore
    except ImportError as error:
        raise Refusal(
            Code.BAD_SETTING,
            "A PostgreSQL book needs the `postgres` extra: install duebook again with it, "
            'as in `pip install ".[postgres]"` in its clone.',
        ) from error
    return PostgresStore(address)
