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
LABEL = re.compile(
    r"^(?:\[[^\]\n]{0,30}\d\d[^\]\n]{0,6}\] ?|\d\d?:\d\d(?::\d\d)? )?(?:\*\*|#{1,4} )?"
    r"(?P<name>[^\W\d][\w.'-]{0,19}(?:[ \xa0][A-ZÀ-Ý\d][\w.'-]{0,19}){0,2})"
    r"(?: said| a dit| avez dit)?(?: \([^)\n]{0,30}\))?(?:\*\*)?[ \xa0\u202f]?(?::(?!\w|/)|：)"
    r"(?:\*\*)?[ \t]*"
    rf"|^(?:#{{1,4}} |\*\*)(?P<heading>(?i:{'|'.join(SPEAKERS)}))(?:\*\*)?[ \t]*$",
    re.M,
)
# An agent's terminal marks prompts and replies, and hangs a tool's output from a corner.
SCREEN = re.compile(r"^[⏺✦] |^ +⎿|^[❯›] .*\n\s*^[●•] ", re.M)
SCREEN_TURN = re.compile(r"^([>❯›⏺✦●•]) ", re.M)
CUE = re.compile(r"^(?:[\w/-]+\n)?[\d:.,]+ --> .*|</v>", re.M)
WRAP = re.compile(r"\n(?<=.{55}[\w,]\n)(?: +(?=[a-zà-ÿ]+\b(?!\)))|(?=[a-zà-ÿ].*[.!](?:\s|$)))")
"""Where a mail program or a terminal broke a long line."""


def plain_text(text: str) -> list[Turn]:
    if CUE.search(text):  # a meeting's subtitles
        text = re.sub(r"(?m)^<v ([^>\n]{1,60})>", r"\1: ", CUE.sub("", text))
    turns = _from_screen(text) if SCREEN.search(text) else _labelled(text)
    return [Turn(speaker, WRAP.sub(" ", said.strip())) for speaker, said in turns if said.strip()]


def _from_screen(text: str) -> Iterator[tuple[str, str]]:
    before, *parts = SCREEN_TURN.split(text)
    yield "", before
    for mark, part in zip(parts[::2], parts[1::2], strict=True):
        said, *output = re.split(r"(?m)^ +[⎿└]", part, maxsplit=1)
        boxes = re.findall(r"(?m)^[ \xa0]*([☐□◻◼☒✔].*)", "".join(output))
        yield (USER if mark in ">❯›" else AGENT), "\n".join([said, *boxes])


def _labelled(text: str) -> Iterator[tuple[str, str]]:
    labels = [(match, match["name"] or match["heading"]) for match in LABEL.finditer(text)]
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
