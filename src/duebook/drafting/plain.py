"""Pasted text: a chat, the transcript of a meeting, or notes."""

import re

from duebook.drafting import phrases
from duebook.drafting.conversation import AGENT, USER, Turn

SPEAKERS = {
    **dict.fromkeys(("user", "human", "you", "utilisateur", "vous", "用户", "你"), USER),
    **dict.fromkeys(("assistant", "ai", "agent", "ia", "助手"), AGENT),
    **dict.fromkeys(("chatgpt", "claude", "codex", "copilot", "gemini"), AGENT),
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


def plain_text(text: str) -> list[Turn]:
    labels = [(match, match["name"] or match["heading"]) for match in LABEL.finditer(text)]
    with_agent = any(SPEAKERS.get(name.lower()) == AGENT for _, name in labels)
    turns: list[Turn] = []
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
        turns.append(Turn(speaker, text[start : match.start()].strip()))
        speaker, start = next_speaker, match.end()
    turns.append(Turn(speaker, text[start:].strip()))
    return [turn for turn in turns if turn.text]
