"""Measuring a call's cost by SQLite's own count of steps, which no load on the machine changes."""


def database_steps(book, call):
    """How many tens of steps `call` takes on the connection of `book`."""
    book.lists()
    database, steps = book._idle[-1].connection.db, 0

    def count():
        nonlocal steps
        steps += 1
        return False

    database.set_progress_handler(count, 10, id="count")
    call()
    database.set_progress_handler(None, id="count")
    return steps
