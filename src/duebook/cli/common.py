"""What the commands share: opening the book, common options, and printing."""

import os
import re
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime
from functools import cache
from typing import Any

import click
from msgspec import json

from duebook.book.book import Book
from duebook.book.core.command import Batch, Command, News, T
from duebook.book.core.decoding import S, decode
from duebook.book.tasks.news.wording import word_news
from duebook.common.caller import Caller
from duebook.common.errors import Refusal
from duebook.settings import Settings

CLIENT = "command line"

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")
project_option = click.option(
    "--project", metavar="NAME", help="A project's name or folder, or 'none'."
)
session_option = click.option(
    "--session", metavar="NAME", help="Act as the agent with this session, not as the person."
)


def settings() -> Settings:
    root = click.get_current_context().find_root()
    if root.obj is None:
        root.obj = Settings(db=root.params.get("db"))
    return root.obj


def book() -> Book:
    """The book, which stays open until the command ends."""
    root = click.get_current_context().find_root()
    if "book" not in root.meta:
        opened = Book(settings().database, language=settings().language)
        root.meta["book"] = root.with_resource(opened)
    return root.meta["book"]


def caller() -> Caller:
    return settings().caller(CLIENT)


def named_project() -> str | None:
    """What the nearest `--project` says: the command's own, or one that stands before it."""
    context: click.Context | None = click.get_current_context()
    while context and not context.params.get("project"):
        context = context.parent
    return context.params["project"] if context else None


def is_db_given() -> bool:
    return bool(click.get_current_context().find_root().params["db"])


def command_of(kind: type[S], /, **arguments: Any) -> S:
    """A command for the project that is named, unless the arguments give another."""
    return decode(kind, {**arguments, "project": arguments.get("project") or named_project()})


def call(kind: type[Command[T]], /, **arguments: Any) -> T:
    """Run a command as the person."""
    try:
        result = book().run(command_of(kind, **arguments), caller(), with_news=True)
    except Refusal as refusal:
        _show_news(refusal.details.get("news", []))
        raise
    _show_news(result.news)
    if result.notice:
        click.echo(result.notice, err=True)
    if result.revision and settings().notify_url:
        _tell_the_phone()
    return result


def _tell_the_phone() -> None:
    """No server may be running to do it."""
    from duebook.background.children import start_job
    from duebook.notifications.job import jobs

    with suppress(Refusal, OSError):  # the write is saved, and the next one tries again
        for job in jobs(book(), settings()):
            if job.has_work:
                start_job(settings(), job.key)


def _show_news(news: list[News]) -> None:
    """When the command ends, so that it stands below the reply."""
    if news:
        text = word_news(news, "duebook show")
        click.get_current_context().find_root().call_on_close(lambda: click.echo(text, err=True))


def now() -> datetime:
    return datetime.now(book().zone())


@cache  # each date in a listing asks
def in_terminal() -> bool:
    return sys.stdout.isatty()


def painter() -> Callable[..., str]:
    """`click.style` in a terminal that wants colour; elsewhere, the text as it is."""
    return click.style if in_terminal() and not os.environ.get("NO_COLOR") else _plain


def _plain(text: str, fg: object = None, bold: bool = False, dim: bool = False) -> str:
    return text


def show(lines: Iterable[str]) -> None:
    """Print lines, through the pager when they do not fit the terminal."""
    text = "\n".join(lines)
    if in_terminal() and 0 < os.get_terminal_size().lines <= text.count("\n") + 1:
        click.echo_via_pager(text)
    elif text:
        click.echo(text, color=True)  # styled only where `painter` allows, so nothing to strip


def show_json(value: object) -> None:
    text = json.encode(value).decode()
    # JSON escapes the C0 control characters only, but terminals also obey C1 and bidi ones.
    if not text.isprintable():
        text = re.sub(r"[\x7f-\x9f\u2028-\u202e]", lambda match: f"\\u{ord(match[0]):04x}", text)
    click.echo(text, color=True)


def report(batch: Batch, as_json: bool, *closing: str) -> None:
    """Print each outcome, and exit with 1 if any was refused."""
    if as_json:
        show_json(batch)
    else:
        for outcome in batch.outcomes:
            message = outcome.message
            if outcome.ok:
                click.echo(message[0].upper() + message[1:])
            else:
                click.echo(message, err=True)
        show(closing)
    if batch.refused:
        sys.exit(1)
