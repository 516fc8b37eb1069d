"""Whether the rules can read a text. Where they cannot, what they match is mostly nonsense."""

import re

from duebook.drafting.conversation import AGENT, USER, Conversation
from duebook.drafting.outline import ITEM

SAMPLE_LENGTH = 50_000
MOST_PROSE_BYTES = 4000
"""Among people. A meeting or an article says "I will" and "we need" of much that is no task."""
HESITATIONS = re.compile(r"\b(?:u+[mh]+|mm-hmm|euh+)\b|呃")
FILLERS = re.compile(rf"{HESITATIONS.pattern}|\b(?:erm?|mm+|you know|i mean)\b|嗯")
MEETING_TURNS = 10
"""From this many turns among people, one hesitation shows that they were spoken."""
# Each language's commonest words, less those that the other side has too.
KNOWN_WORDS = re.compile(
    r"\b(?:the|and|to|of|it|for|we|you|that|with|this|les|et|est|pour|nous|vous|pas|dans|une|sur)\b"
    r"|[的了是我们这]"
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
    if len(OTHER_WORDS.findall(words)) > max(2, len(KNOWN_WORDS.findall(words))):
        return False
    speakers = {turn.speaker for turn in turns}
    if speakers >= {USER, AGENT}:
        return True
    prose = sum(len(line.encode()) for line in text.splitlines() if not ITEM.match(line))
    if len(FILLERS.findall(words)) > max(2, prose / 400):
        return False
    is_meeting = len(turns) >= MEETING_TURNS and HESITATIONS.search(words)
    return AGENT in speakers or (prose <= MOST_PROSE_BYTES and not is_meeting)
