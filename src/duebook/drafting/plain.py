"""Pasted text: a chat, the transcript of a meeting, or notes."""

import re
from collections.abc import Iterator

from duebook.drafting import phrases
from duebook.drafting.conversation import AGENT, USER, Turn

SPEAKERS = {
    **dict.fromkeys(("user", "human", "you", "utilisateur", "vous", "用户", "你"), USER),
    **dict.fromkeys(("assistant", "ai", "agent", "ia", "助手"), AGENT),
    **dict.fromkeys(("chatgpt", "claude", "codex", "copilot", "cursor", "gemini"), AGENT),
}
# "Name: ", "[09:31] Name: ", "**Name:** ", "Name said:", or a known speaker as a heading.
SPEAKER_LABEL = re.compile(
    r"^(?:\[[^\]\n]{0,30}\d\d[^\]\n]{0,6}\] ?|\d\d?:\d\d(?::\d\d)? )?(?:\*\*|#{1,4} )?"
    r"(?P<name>[^\W\d][\w.'-]{0,19}(?:[ \xa0][A-ZÀ-Ý\d][\w.'-]{0,19}){0,2})"
    r"(?: said| a dit| avez dit)?(?: \([^)\n]{0,30}\))?(?:\*\*)?[ \xa0\u202f]?(?::(?!\w|/)|：)"
    r"(?:\*\*)?[ \t]*"
    rf"|^(?:#{{1,4}} |\*\*)(?P<heading>(?i:{'|'.join(SPEAKERS)}))(?:\*\*)?[ \t]*$",
    re.M,
)
# An agent's terminal marks prompts and replies, and starts a tool's output with ⎿.
TERMINAL = re.compile(r"^[⏺✦] |^ +⎿|^[❯›] .*\n\s*^[●•] ", re.M)
TERMINAL_TURN = re.compile(r"^([>❯›⏺✦●•]) ", re.M)
SUBTITLE_CUE = re.compile(r"^(?:[\w/-]+\n)?[\d:.,]+ --> .*|</v>", re.M)
LINE_WRAP = re.compile(r"\n(?<=.{55}[\w,]\n)(?: +(?=[a-zà-ÿ]+\b(?!\)))|(?=[a-zà-ÿ].*[.!](?:\s|$)))")
"""Where a mail program or a terminal broke a long line."""


def read_plain_text(text: str) -> list[Turn]:
    """Split pasted text into turns."""
    if SUBTITLE_CUE.search(text):  # a meeting's subtitles
        text = re.sub(r"(?m)^<v ([^>\n]{1,60})>", r"\1: ", SUBTITLE_CUE.sub("", text))
    turns = _terminal_turns(text) if TERMINAL.search(text) else _labelled_turns(text)
    return [
        Turn(speaker, LINE_WRAP.sub(" ", said.strip())) for speaker, said in turns if said.strip()
    ]


def _terminal_turns(text: str) -> Iterator[tuple[str, str]]:
    """The speakers and texts of a terminal. Of a tool's output, only checkboxes are kept."""
    before, *parts = TERMINAL_TURN.split(text)
    yield "", before
    for mark, part in zip(parts[::2], parts[1::2], strict=True):
        said, *output = re.split(r"(?m)^ +[⎿└]", part, maxsplit=1)
        boxes = re.findall(r"(?m)^[ \xa0]*([☐□◻◼☒✔].*)", "".join(output))
        yield (USER if mark in ">❯›" else AGENT), "\n".join([said, *boxes])


def _labelled_turns(text: str) -> Iterator[tuple[str, str]]:
    """The speakers and texts of a chat or meeting whose turns start with a name."""
    labels = [(match, match["name"] or match["heading"]) for match in SPEAKER_LABEL.finditer(text)]
    with_agent = any(SPEAKERS.get(name.lower()) == AGENT for _, name in labels)
    speaker, start = "", 0
    for match, name in labels:
        # Only known names speak in a chat with an agent, whose replies are full of "Label: text".
        if name.lower() in SPEAKERS or (with_agent and name.lower() in ("me", "moi", "我")):
            next_speaker = SPEAKERS.get(name.lower(), USER)
        elif with_agent or phrases.is_heading(name) or match[0].startswith("#"):
            continue
        elif text[match.end() : match.end() + 1] == "\n":
            continue  # it introduces a list
        else:
            next_speaker = name
        yield speaker, text[start : match.start()]
        speaker, start = next_speaker, match.end()
    yield speaker, text[start:]
