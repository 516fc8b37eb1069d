"""The conversations.json of a ChatGPT or Claude export."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from msgspec import Struct

from duebook.drafting.conversation import AGENT, USER, Conversation, Turn, instant_of, text_of

T = TypeVar("T")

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
    uuid: str | None = None
    parent_message_uuid: str | None = None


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
    current_leaf_message_uuid: str | None = None
    update_time: Any = None
    updated_at: Any = None

    def conversation(self) -> Conversation:
        messages = self._chatgpt_messages() if self.mapping else self._claude_messages()
        turns = [Turn(SPEAKERS[role], text) for role, text in messages if role in SPEAKERS and text]
        ended = instant_of(self.update_time or self.updated_at)
        return Conversation("ChatGPT" if self.mapping else "Claude", turns, self.label, ended=ended)

    def _chatgpt_messages(self) -> Iterator[tuple[str, str]]:
        for node in _shown_branch(self.mapping, self.current_node, lambda node: node.parent):
            message = node.message
            if message and message.content and message.recipient in (None, "all"):
                parts = [part for part in message.content.parts or () if isinstance(part, str)]
                yield message.author.role, "\n\n".join(parts).strip()

    def _claude_messages(self) -> Iterator[tuple[str, str]]:
        messages = self.chat_messages
        by_id = {each.uuid: each for each in messages if each.uuid}
        if any(each.parent_message_uuid in by_id for each in messages):  # older exports are flat
            leaf = self.current_leaf_message_uuid
            messages = _shown_branch(by_id, leaf, lambda each: each.parent_message_uuid)
        return ((each.sender, text_of(each.content) or each.text or "") for each in messages)


def _shown_branch(
    tree: dict[str, T], leaf: str | None, parent_of: Callable[[T], str | None]
) -> list[T]:
    """What was on screen, out of a tree of edits and retries. It ends at `leaf`, or the latest."""
    branch: list[T] = []
    unseen = dict(tree)
    key = leaf if leaf in tree else next(reversed(tree), None)
    while node := unseen.pop(key or "", None):
        branch.append(node)
        key = parent_of(node)
    return branch[::-1]
