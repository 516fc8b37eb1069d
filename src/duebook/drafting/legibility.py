"""Whether the rules can read a text. Where they cannot, what they match is mostly nonsense."""

import re
from itertools import dropwhile, takewhile

from duebook.drafting.conversation import AGENT, USER, Conversation
from duebook.drafting.outline import ITEM

SAMPLE_LENGTH = 50_000
MOST_PROSE_BYTES = 4000
"""Among people. A meeting or an article says "I will" and "we need" of much that is no task."""
HESITATIONS = re.compile(r"\b(?:u+[mh]+|mm-hmm|euh+)\b|呃")
FILLERS = re.compile(rf"{HESITATIONS.pattern}|\b(?:erm?|mm+|you know|i mean)\b|嗯")
MEETING_TURNS = 10
"""From this many turns among people, one hesitation shows that they were spoken."""
FEWEST_WORDS = 7
"""Of prose. Fewer may lack every common word, in any language."""
WORD = re.compile(r"[\u4e00-\u9fff]+|[^\W\d_]{2,}")

# Each language's commonest words, less those that the other side has too.
KNOWN_WORDS = re.compile(
    r"\b(?:the|and|to|of|it|for|we|you|that|with|this|les|et|est|pour|nous|vous|pas|dans|une|sur)\b"
    r"|[的了是我们这]"
)
FAMILIAR_WORD = re.compile(
    rf"{KNOWN_WORDS.pattern}|[\u4e00-\u9fff]+|is|are|be|in|on|at|by|ll|will|can|should|need|have"
    r"|not|what|here|our|my|from|about|all|next|now|then|done|please|thanks|steps?|tasks?|notes?"
    r"|items?|meeting|le|la|du|des|au|que|qui|faut|faire|avec|voici|merci"
)
OTHER_WORDS = re.compile(
    r"\b(?:der|das|und|ich|wir|nicht|ist|bis|noch|ein|eine|den|zu"  # German
    r"|el|los|las|para|por|con|una|del|yo|hay|voy"  # Spanish
    r"|não|uma|você|eu|vou|até|che|di|della|sono|io|alla"  # Portuguese, Italian
    r"|het|een|ik|niet|voor|och|att|jag|og|nie|się|że|bir|yang)\b"
    r"|[\u0370-\u1dff]{2,}|[\u3040-\u30ff\uac00-\ud7af]"  # other scripts
)


def is_legible(conversation: Conversation) -> bool:
    turns = conversation.turns
    text = "\n".join(turn.text[:SAMPLE_LENGTH] for turn in turns[:1000])[:SAMPLE_LENGTH]
    words = text.lower()
    prose_lines = [line for line in words.splitlines() if not ITEM.match(line)]
    if _is_foreign(words):
        return False
    if _is_unfamiliar(prose_lines) and not _is_jargon_before_a_list(words.splitlines()):
        return False
    speakers = {turn.speaker for turn in turns}
    if speakers >= {USER, AGENT}:
        return True
    prose = sum(len(line.encode()) for line in prose_lines)
    if len(FILLERS.findall(words)) > max(2, prose / 400):
        return False
    is_meeting = len(turns) >= MEETING_TURNS and HESITATIONS.search(words)
    return AGENT in speakers or (prose <= MOST_PROSE_BYTES and not is_meeting)


def _is_foreign(text: str) -> bool:
    return len(OTHER_WORDS.findall(text)) > max(2, len(KNOWN_WORDS.findall(text)))


def _is_jargon_before_a_list(lines: list[str]) -> bool:
    """What comes before a list in a known language cannot finish its items, whatever it says."""
    from_list = list(dropwhile(lambda line: not ITEM.match(line), lines))
    is_known = any(map(KNOWN_WORDS.search, takewhile(ITEM.match, from_list)))
    return is_known and not _is_unfamiliar([line for line in from_list if not ITEM.match(line)])


def _is_unfamiliar(prose: list[str]) -> bool:
    """For the languages that `OTHER_WORDS` lacks. A list's items are too terse to tell by."""
    words = WORD.findall(" ".join(prose))
    familiar = sum(bool(FAMILIAR_WORD.fullmatch(word)) for word in words)
    return len(words) >= FEWEST_WORDS and familiar < max(2, len(words) / 15)
