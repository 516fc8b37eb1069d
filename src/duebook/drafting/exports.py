"""The conversations.json of a ChatGPT or Claude export."""

from typing import Any

from msgspec import Struct

from duebook.drafting.conversation import AGENT, USER, Conversation, Turn, text_of

SPEAKERS = {"user": USER, "human": USER, "assistant": AGENT}


class Author(Struct):
    role: str = ""


class Content(Struct):
    parts: list[Any] | None = None


class ChatGPTMessage(Struct):
    author: Author
    content: Content | None = None
    recipient: str | None = None


class Node(Struct):
    parent: str | None = None
    message: ChatGPTMessage | None = None


class ClaudeMessage(Struct):
    sender: str
    text: str | None = None
    content: Any = None


class Titled(Struct):
    """Enough of an exported conversation to choose it."""

    title: str | None = None
    name: str | None = None

    @property
    def label(self) -> str:
        return self.title or self.name or "Untitled"


class ExportedConversation(Titled):
    mapping: dict[str, Node] = {}
    current_node: str | None = None
    chat_messages: list[ClaudeMessage] = []

    def conversation(self) -> Conversation:
        messages = self._shown_branch() or [
            (message.sender, text_of(message.content) or message.text or "")
            for message in self.chat_messages
        ]
        turns = [Turn(SPEAKERS[role], text) for role, text in messages if role in SPEAKERS and text]
        return Conversation("ChatGPT" if self.mapping else "Claude", turns, self.label)

    def _shown_branch(self) -> list[tuple[str, str]]:
        """The roles and texts that were on screen, out of ChatGPT's tree of edits and retries."""
        messages: list[tuple[str, str]] = []
        unseen = dict(self.mapping)
        key = self.current_node or next(reversed(unseen), None)
        while node := unseen.pop(key or "", None):
            message, key = node.message, node.parent
            if message and message.content and message.recipient in (None, "all"):
                parts = [part for part in message.content.parts or () if isinstance(part, str)]
                messages.append((message.author.role, "\n\n".join(parts).strip()))
        return messages[::-1]
