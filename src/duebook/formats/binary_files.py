"""Calling a file that is not text what it is, with the way to get its tasks."""

from pathlib import PurePath
from typing import Any

from duebook.common.errors import Code, Refusal

SNIFFED_LENGTH = 8192
DUEBOOK_MARK = b"duek"
"""SQLite's application id, at bytes 68 to 71 of a book or a snapshot."""
WITHOUT_NUL = (b"%PDF-", b"{\\rtf", b"BZh9")
"""How the files begin that may have no NUL byte. Text can begin as others do: `BMW`, `MZ`."""

MESSAGES = {
    "picture": "It is a picture. Type or paste its tasks into a text file, and give that.",
    "recording": "It is a recording. Give its transcript to `duebook plan`.",
    "pdf": "It is a PDF. Copy its text into a .md or .txt file, and give that.",
    "spreadsheet": "It is a spreadsheet's own file. Save the sheet as CSV, and give that.",
    "document": "It is an office document. Save it as Markdown or plain text, and give that.",
    "archive": "It is an archive. Unpack it, and give the file or folder in it.",
    "snapshot": "It is a duebook book or snapshot. To put it in this book's place, use "
    "`duebook backup restore FILE`. To add its tasks instead, import what "
    "`duebook --db FILE export` prints.",
    "database": "It is another program's SQLite database. Export the tasks from that program "
    "(`bd export`, `task export`), and give the export.",
    "binary": "It is not a text file. Export the tasks as Markdown, CSV or JSON, and give that.",
}
EXTENSIONS = {
    "pdf": "pdf",
    "spreadsheet": "xlsx xlsm xls ods numbers",
    "document": "docx doc odt rtf pages pptx ppt odp epub",
    "archive": "zip tar gz bz2 xz 7z rar zst lz4",
    "database": "sqlite",
}
KINDS = {each: kind for kind, extensions in EXTENSIONS.items() for each in extensions.split()}
MEDIA = {"image": "picture", "audio": "recording", "video": "recording"}


def refuse_binary(data: bytes, name: str = "") -> None:
    start = data[:SNIFFED_LENGTH]
    if b"\0" not in start and not start.startswith(WITHOUT_NUL):
        return
    import filetype  # pyright: ignore[reportMissingTypeStubs]

    found: Any = filetype.guess(start)  # pyright: ignore[reportUnknownMemberType]
    if found is None:
        return
    kind = KINDS.get(found.extension) or MEDIA.get(found.mime.partition("/")[0], "binary")
    if found.extension == "zip":  # which most office files are inside
        kind = KINDS.get(PurePath(name).suffix.lower()[1:], kind)
    if kind == "database" and start[68:72] == DUEBOOK_MARK:
        kind = "snapshot"
    raise Refusal(Code.BAD_FILE, MESSAGES[kind], kind=kind)
