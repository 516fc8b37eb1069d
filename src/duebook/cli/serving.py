"""Starting the server, and opening its board."""

import os
import re
import socket
import time
import webbrowser

import click

from duebook.background.children import start_detached
from duebook.book.auth.servers import Announce, ListLocalServers
from duebook.book.auth.tokens import CODE_MINUTES, MakeCode
from duebook.book.core.projects import NO_PROJECT
from duebook.cli.common import book, call, is_db_given, settings
from duebook.cli.mcp import prepare_to_serve
from duebook.common.errors import Code, Refusal
from duebook.common.text import quote
from duebook.mcp.lazy_models import defer_models
from duebook.settings import Settings

AT_LOGIN = ("PATH", "DUEBOOK_NOTIFY_URL")
"""The variables that a login item keeps, besides those of a client's entry."""

port_option = click.option(
    "--port", metavar="N", help="The port to serve on; 0 picks a free one.  [default: 7799]"
)


def _local_servers() -> dict[int, str]:
    return call(ListLocalServers, project=NO_PROJECT).urls


def _sign_in_link(url: str) -> str:
    # After the `#`, the code is not sent, so no server or proxy logs it.
    return f"{url}/#code={call(MakeCode, project=NO_PROJECT).token}"


@click.command()
@click.option("--host", default="127.0.0.1", help="The address to listen on.", show_default=True)
@port_option
@click.option("--url", metavar="URL", help="Where people reach it, as behind an HTTPS proxy.")
@click.option("--no-link", is_flag=True, help="Print no sign-in link, as when output is logged.")
@click.option("--stop", is_flag=True, help="Stop this machine's servers of this book instead.")
@click.option("--at-login", is_flag=True, help="Start it whenever you log in, instead of now.")
@click.option("--remove", is_flag=True, help="With --at-login, no longer start it.")
def serve(
    host: str,
    port: str | None,
    url: str | None,
    no_link: bool,
    stop: bool,
    at_login: bool,
    remove: bool,
) -> None:
    """Serve the board, MCP over HTTP and reminders, until Ctrl+C."""
    if remove and not at_login:
        raise click.UsageError("--remove goes with --at-login.")
    chosen = Settings(db=book().address, port=port, url=url)
    if at_login:
        _set_login_item(None if remove else _options(host, chosen))
    if stop:
        _stop()
    if at_login or stop:
        return
    defer_models()
    from duebook.common.loopback import is_loopback
    from duebook.web.serving import Server, listen, urls_of

    with listen(host, chosen.port) as listener:
        bound, reachable = urls_of(listener)
        url = chosen.url or reachable
        server = Server(book(), chosen, host, url)
        call(Announce, url=url, project=NO_PROJECT)
        click.echo(f"Serving at {bound}")
        if not no_link:
            click.echo(
                f"Open the board (once, within {CODE_MINUTES} minutes): {_sign_in_link(url)}"
            )
        if not is_loopback(host.lower()) and not chosen.url:
            click.echo("Tokens cross the network unencrypted: use an HTTPS proxy.", err=True)
        prepare_to_serve()
        server.run([listener])


def _is_host(host: str) -> bool:
    """By its form alone, since the network at the next login may be another."""
    if re.fullmatch(r"([\w-]+\.)*(?!\d+\.?$)[\w-]+\.?|", host):
        return True
    try:
        return bool(socket.getaddrinfo(host, None, flags=socket.AI_NUMERICHOST))
    except (OSError, ValueError):
        return False


def _options(host: str, chosen: Settings) -> list[str]:
    if not _is_host(host):
        raise Refusal(
            Code.BAD_SETTING, f"--host takes a name or an address such as ::1, not {quote(host)}."
        )
    given = {"host": host, "port": chosen.port, "url": chosen.url}
    return [f"--{name}={value}" for name, value in given.items() if value is not None]


def _set_login_item(options: list[str] | None) -> None:
    from duebook.clients import login_item
    from duebook.clients.entries import launch_of
    from duebook.clients.files import write_atomically
    from duebook.clients.program import keep_program

    login_item.refuse_if_hand_written()
    password_file = settings().home / "passwords" / "login-item"
    if options is None:
        password_file.unlink(missing_ok=True)
        found = login_item.remove()
        click.echo(f"Deleted {login_item.PATH}" if found else "It did not start at login.")
        return
    _local_servers()  # a book that does not open is better refused now than at the next login
    if copied := keep_program():
        click.echo(copied)
    launch = launch_of(settings(), password_file, db_given=is_db_given())
    if launch.password_line:
        write_atomically(password_file, launch.password_line, private=True)
    env = launch.env | {name: os.environ[name] for name in AT_LOGIN if os.environ.get(name)}
    click.echo(f"Wrote {login_item.install(options, env)}")
    click.echo("The server starts when you next log in. `duebook open` starts one now.")


def _stop() -> None:
    import psutil

    servers = _local_servers()
    for pid, url in servers.items():
        try:
            psutil.Process(pid).terminate()
        except psutil.Error as error:
            raise Refusal(
                Code.FORBIDDEN, f"The server at {url} was not stopped: {error}."
            ) from None
        while pid in _local_servers():
            time.sleep(0.05)
        click.echo(f"Stopped the server at {url}.")
    if not servers:
        click.echo("No server of this book is running on this machine.")


@click.command("open")
@port_option
@click.option("--no-browser", is_flag=True, help="Only print the link.")
def open_board(port: str | None, no_browser: bool) -> None:
    """Open the board, signed in. Starts a server in the background if none is running."""
    url = next(iter(_local_servers().values()), None) or _start(Settings(port=port).port)
    link = _sign_in_link(url)
    click.echo(link)
    if not no_browser:
        webbrowser.open(link)


def _start(port: int) -> str:
    """Start a server that outlives this command and its terminal, and give its address."""
    home = settings().home
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    log = home / "server.log"
    with log.open("wb") as errors:
        arguments = ["serve", "--no-link", f"--port={port}"]
        server = start_detached(settings(), "duebook", *arguments, errors=errors)
    while not (servers := _local_servers()):
        if server.poll() is not None:
            raise Refusal(Code.NOT_STARTED, log.read_text("utf-8").strip() or "The server stopped.")
        time.sleep(0.05)
    click.echo("Started a server in the background. `duebook serve --stop` ends it.", err=True)
    return next(iter(servers.values()))
