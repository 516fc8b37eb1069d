from duebook.formats.registry import read_file


def read(text):
    return read_file("plan.md", text.encode())


def shape(text):
    """Each task's title, with those of its parent and of what it waits for."""
    entries = read(text).entries
    titles = {entry.key: entry.text for entry in entries}
    return [
        (entry.text, titles.get(entry.parent), [titles.get(key, key) for key in entry.after])
        for entry in entries
    ]


def remark(plan, start):
    """The subjects of the remark whose reason begins so."""
    return [
        each for reason, found in plan.remarks.items() if reason.startswith(start) for each in found
    ]


def ready(book):
    return [task.text for task in book.tasks() if task.state == "ready"]
