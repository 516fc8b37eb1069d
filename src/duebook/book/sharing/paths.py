"""A path in a record's words goes to the branch without this machine's folders.

The book keeps the words as they were written. The merge compares both sides in their shared form,
so the difference is no edit.
"""

import re

from msgspec import structs

from duebook.book.core.records import Decision, Note, Task
from duebook.book.sharing.shares import CLONE, HOME, Share
from duebook.book.tasks.fields import STEP_LENGTH, TEXT_LENGTH

SLASH = r"[/\\]"
FOLDERS = r"(?:~|[A-Z]:)?(?:/(?:Application Support|[\w.@+-]+)){1,20}"
TASK_WORKTREE = (FOLDERS + r"/work/[\w-]*-[0-9a-f]{8}/[0-9a-f]{32}").replace("/", SLASH)
"""Where `duebook work` runs an agent."""
START = r"(?:(?<![\w./\\~-])|(?<=file://)|(?<=(?<!\w)-[IL])|(?<=\\[nt]))"
"""Pasted output also has one straight after a compiler's option, or an escaped line break."""
END = r"(?![\w-]|\.\w)"


class SharedPaths:
    """One in a clone becomes relative, and one in a home folder starts with `~`."""

    def __init__(self, share: Share) -> None:
        self._folders = list(share.own_folders)
        self._clone, self._home = _pattern(share, CLONE), _pattern(share, HOME)

    def in_text(self, text: str) -> str:
        if "/" not in text and "\\" not in text:
            return text
        for checkout in (TASK_WORKTREE, self._clone):
            text = re.sub(rf"{START}{checkout}(?:({SLASH})(?=[\w.])|{END})", _relative, text)
        return re.sub(f"{START}{self._home}{END}", HOME, text)

    def in_step(self, name: str) -> str:
        return self._in_line(name, STEP_LENGTH)

    def _in_line(self, line: str, limit: int) -> str:
        """One that was cut at its limit may end in the middle of a folder."""
        if len(line) >= limit and (last := re.search(rf"{START}(?:[A-Z]:)?/\S+/\S*$", line)):
            start = last[0]
            if any(folder != start and folder.startswith(start) for folder in self._folders):
                line = f"{line[: last.start()]}…"
        return self.in_text(line)

    def in_task(self, task: Task) -> Task:
        names = ("description", "summary", "archive_reason")
        fields: dict[str, object] = {name: self.in_text(getattr(task, name)) for name in names}
        fields |= {"text": self._in_line(task.text, TEXT_LENGTH), "group": self.in_step(task.group)}
        if asked := task.question:
            options = [self.in_text(option) for option in asked["options"]]
            fields["question"] = asked | {"text": self.in_text(asked["text"]), "options": options}
        return structs.replace(task, **fields)

    def in_note(self, note: Note) -> Note:
        return structs.replace(note, text=self.in_text(note.text))

    def in_decision(self, decision: Decision) -> Decision:
        return structs.replace(decision, text=self.in_text(decision.text))


def _pattern(share: Share, kind: str) -> str:
    """One such as `/app` or `/root` tells nothing, and may as well be a route or a server's."""
    folders = (folder for folder, its_kind in share.own_folders.items() if its_kind == kind)
    inner_first = (folder.split("/") for folder in sorted(folders, reverse=True))
    patterns = [SLASH.join(map(re.escape, names)) for names in inner_first if len(names) > 2]
    return f"(?:{'|'.join(patterns)})" if patterns else "(?!)"


def _relative(found: re.Match[str]) -> str:
    return "" if found[1] else CLONE
