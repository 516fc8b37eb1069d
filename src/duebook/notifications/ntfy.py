"""Publishing to an ntfy topic, whose address is its secret."""

import re
import time

from duebook.book.book import Book
from duebook.book.phone import Push, RecordPushes, Unsent, digest_of
from duebook.common.caller import SERVER
from duebook.common.errors import Code, Refusal
from duebook.common.text import shorten
from duebook.network import Connection, Reply, host_of, read_address
from duebook.notifications.wording import Message, inbox_messages, reminder_messages

SHORTEST_DELAY_SECONDS = 15
"""ntfy refuses a delay of under ten."""
CAUSES = {
    400: "refused a message. A server of your own needs its cache, and ntfy 2.16 or later",
    401: "wants a login. Put it in the address, as in https://user:password@host/topic",
    403: "does not let this login publish to the topic",
    404: "has no such topic. A server of your own needs ntfy 2.16 or later",
    429: "has had too many messages from here for now",
}


class Topic(Connection):
    def __init__(self, address: str) -> None:
        try:
            url = read_address(address)
        except Refusal as refusal:
            raise Refusal(refusal.code, f"DUEBOOK_NOTIFY_URL is wrong. {refusal}") from None
        self._url = url.copy_with(path=url.path.rstrip("/"))
        self.host = host_of(url)
        if not re.search(r"/[\w-]{1,64}$", self._url.path, re.ASCII):
            raise Refusal(
                Code.BAD_ADDRESS,
                "DUEBOOK_NOTIFY_URL ends in a topic of letters, digits, - and _, as in "
                "https://ntfy.sh/a-long-secret-name.",
            )
        super().__init__(url)

    def publish(self, message: Message, sequence: str | None = None, at: int | None = None) -> None:
        """`at` is in epoch seconds. Users' text goes in the body alone, as plain text."""
        headers = {"Title": "duebook", "Content-Type": "text/plain; charset=utf-8"}
        if sequence:
            headers["X-Sequence-ID"] = sequence
        if at:
            headers["Delay"] = str(at)
        body = f"{shorten(message.title, 500)}\n{message.body}".encode()
        self._check(self.request("POST", self._url, headers=headers, content=body))

    def cancel(self, sequence: str) -> None:
        url = self._url.copy_with(path=f"{self._url.path}/{sequence}")
        self._check(self.request("DELETE", url))

    def _check(self, reply: Reply) -> None:
        if reply.status == 200 and "html" not in reply.headers.get("content-type", ""):
            return
        cause = CAUSES.get(reply.status, f"did not answer as ntfy does (status {reply.status})")
        raise Refusal(Code.NO_REPLY, f"{self.host} {cause}.", host=self.host)


def send_unsent(book: Book, address: str, unsent: Unsent) -> None:
    """The most pressing first. Each is recorded by itself, so a failure repeats none."""
    key = digest_of(address)

    def record(pushes: list[Push], *, confirmed: bool = True) -> None:
        book.run(RecordPushes(key, pushes, confirmed), SERVER)

    with Topic(address) as topic:
        messages = inbox_messages(unsent.inbox, book.language)
        pushes = unsent.inbox_pushes
        groups = [pushes] if len(messages) == 1 else [[push] for push in pushes]
        for message, group in zip(messages, groups, strict=True):
            topic.publish(message, group[0].sequence)
            record(group)
        for sequence in unsent.cancelled:
            topic.cancel(sequence)
            book.run(RecordPushes(key, forget=[sequence]), SERVER)
        for push, reminder in unsent.reminders:
            (message,) = reminder_messages([reminder], book.language)
            soonest = int(time.time()) + SHORTEST_DELAY_SECONDS
            at = max(push.at // 1000, soonest) if push.at > unsent.now else None
            record([push], confirmed=False)
            topic.publish(message, push.sequence, at)
            record([push])
    book.run(RecordPushes(key, forget=unsent.over), SERVER)
