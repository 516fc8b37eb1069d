"""Telling a transcript or an article from a list of tasks, where a file marks no task as one."""

import re

from duebook.common.errors import Code, Refusal

SAMPLE_LENGTH = 100_000
FEWEST_LINES = 15
"""Fewer are seen at a glance in the preview."""
MOST_ITEMS_IN_A_DOCUMENT = 100

_NAME = r"\w[\w .'-]{0,40}"
_TIME = r"(?:\d\d?:)?\d\d?:\d\d(?:[.,]\d+)?(?: ?[AP]M)?"
TURN = re.compile(
    rf"[-*\s]*+(?:[\[(]?{_TIME}[\])]?[\s*]++{_NAME}\**[:：]"
    rf"|\[[\d/., :APM-]{{8,30}}\] {_NAME}:"
    rf"|{_NAME}(?:\s\s|\(|\[){_TIME}[\])]?\W*$"
    r"|[\d:.,]+ --> |<v \w)"
)
"""A speaker with a time, or a subtitle's cue."""
SPEAKER = re.compile(r"[-*\s]*+\w[\w .'-]{0,30}\**[:：]")
CHAT_LABELS = [re.compile(rf"(?m)^\**{name}\**:") for name in ("(User|Human)", "Assistant")]
SPEECH = re.compile(r"(?i)\b(?:i|we|you|okay|ok|yeah|yes|so|je|nous|vous|oui)\b|[?？]|[我你]")
SENTENCES = re.compile(r"[a-zà-ÿ]{3}[.?!] +[A-ZÀ-Ý]|。.")
TODO_TXT = re.compile(r"^(?:x \d|\([A-Z]\) |\d{4}-\d\d-\d\d )|\s(?:[+@]\w|due:)")
LISTED = re.compile(r"\s|[-*+] |\d+[.)] ")


def refuse_prose(text: str, format_name: str, tasks: int) -> None:
    """Refuse a file whose `tasks` would be the lines of a conversation, or a document's bullets."""
    lines = [line for line in text[:SAMPLE_LENGTH].split("\n") if line.strip()]
    is_chat = all(label.search(text, 0, SAMPLE_LENGTH) for label in CHAT_LABELS)
    if tasks < FEWEST_LINES and not is_chat:
        return
    if format_name == "markdown":
        is_prose = tasks > MOST_ITEMS_IN_A_DOCUMENT and not _is_mostly_lists(lines)
    else:
        is_prose = _are_sentences(lines)
    if is_chat or is_prose or _is_transcript(lines):
        raise Refusal(
            Code.NOT_A_TASK_LIST,
            f"It reads as a conversation or a document, and would give {tasks:,} tasks. To draft "
            f"its tasks, use: duebook plan FILE. To import it anyway, add: --format {format_name}",
        )


def _is_transcript(lines: list[str]) -> bool:
    """A turn may take a few lines. Without times, names before a colon may be a list's topics."""
    timed = sum(bool(TURN.match(line)) for line in lines)
    spoken = sum(bool(SPEAKER.match(line) and SPEECH.search(line)) for line in lines)
    return timed * 4 > len(lines) or spoken * 3 > len(lines)


def _are_sentences(lines: list[str]) -> bool:
    prose = 0
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        is_wrapped = 60 <= len(line) <= 100 and following[:1].islower()
        if not TODO_TXT.search(line) and (is_wrapped or SENTENCES.search(line)):
            prose += 1
    has_sentences = sum(bool(SENTENCES.search(line)) for line in lines) * 10 > len(lines)
    return has_sentences and prose * 2 > len(lines)


def _is_mostly_lists(lines: list[str]) -> bool:
    return sum(len(line) for line in lines if LISTED.match(line)) * 3 > sum(map(len, lines)) * 2
