"""Short ways to add, edit and list events."""


def add(book, start, title="Retro", **fields):
    return book.add_events({"title": title, "start": start, **fields}).added[0]


def edit(book, **change):
    return book.update_events({"event_id": "e1", **change}).outcomes[0]


def starts(book, low="2027-01-01", high="2027-12-31", form="%m-%d %H:%M"):
    return [f"{each.start:{form}}" for each in book.agenda(low, high)]
