"""How a client is to reach a book: by starting duebook, or over HTTP."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from urllib import parse

from msgspec import Struct

from duebook.clients.hooks import DEFAULT_NAME
from duebook.clients.program import program
from duebook.clients.table import Client, Entry
from duebook.common.book_address import parameters_of
from duebook.common.errors import Code, Refusal
from duebook.common.text import quote
from duebook.settings import Settings

BOOK_VARIABLES = (
    *("DUEBOOK_HOME", "DUEBOOK_DB", "DUEBOOK_LANGUAGE", "DUEBOOK_LEASE"),
    *("DUEBOOK_NAME", "DUEBOOK_MACHINE", "TZ"),
)
"""The variables that are copied from the environment into a client's entry."""
SECRET_PARAMETER = "password|secret|scram_.*key"


class Launch(Struct):
    """Starts duebook on one book, whatever the environment."""

    command: list[str]
    env: dict[str, str]
    password_line: str | None = None
    """What the password file that the address names must hold."""

    def entry(self, client: Client) -> Entry:
        words = [*self.command, *client.arguments]
        if client.command_as_list:
            start: Entry = {"command": words}
        else:
            start = {"command": words[0], "args": words[1:]}
        return {**client.stdio, **start, client.env_key: self.env}

    def prime(self) -> list[str]:
        """The `prime` command, naming the book by options since a hook cannot set variables."""
        db = ["--db", self.env["DUEBOOK_DB"]] if "DUEBOOK_DB" in self.env else []
        return [*program(), *db, "prime", "--home", self.env["DUEBOOK_HOME"]]


def launch_of(settings: Settings, password_file: Path, *, db_given: bool) -> Launch:
    """How to start duebook on the book of `settings`.

    An address from config.toml is left out, so that clients follow the book when it moves.
    """
    env = {name: os.environ[name] for name in BOOK_VARIABLES if os.getenv(name)}
    launch = Launch([*program(), "mcp"], env | {"DUEBOOK_HOME": str(settings.home)})
    address = settings.database
    is_postgres = "://" in address
    needs_variables = is_postgres and parameters_of(address) != parameters_of(address, {})
    if not (db_given or "DUEBOOK_DB" in env or needs_variables):
        return launch
    if is_postgres:
        parameters = parameters_of(address)
        # People publish their dotfiles, and anyone can read a hook's command line.
        if password := parameters.pop("password", None):
            launch.password_line = "*:*:*:*:" + re.sub(r"[:\\]", r"\\\g<0>", password) + "\n"
            parameters["passfile"] = str(password_file)
        if secret := next((key for key in parameters if re.search(SECRET_PARAMETER, key)), None):
            raise Refusal(
                Code.BAD_SETTING,
                f"The address has {secret}, which must not go in a client's settings. Put the "
                f"whole address in {settings.home / 'config.toml'} as db, and run this without it.",
            )
        address = f"postgresql://?{parse.urlencode(parameters, safe='/', quote_via=parse.quote)}"
    launch.env["DUEBOOK_DB"] = address
    return launch


def launch_in(entry: Entry, client: Client) -> Launch:
    """The launch that a client's settings describe."""
    with suppress(KeyError, TypeError, AttributeError):
        command = entry["command"] if client.command_as_list else [entry["command"]]
        words = [str(word) for word in (*command, *entry.get("args", []))]
        if "mcp" in words:
            env = entry.get(client.env_key, {})
            return Launch(words, {name: str(value) for name, value in env.items()})
    raise Refusal(Code.BAD_CONFIG, "It does not run `duebook mcp`.")


def token_variable(name: str) -> str:
    if name == DEFAULT_NAME:
        return "DUEBOOK_TOKEN"
    return f"DUEBOOK_{name.upper().replace('-', '_')}_TOKEN"


def endpoint(url: str, project: str | None) -> str:
    """A server's MCP endpoint for `project`, or for the project that `url` names."""
    shape = r"https?://(\[[0-9a-f:]+\]|[\w.-]+)(:\d{1,5})?(/[\w./~-]*)?(\?project=[\w%+./~-]+)?"
    if not re.fullmatch(shape, url, re.IGNORECASE):
        may_hold_secret = "@" in url or "?" in url
        instead_of = "" if may_hold_secret else f", not {quote(url)}"
        raise Refusal(
            Code.BAD_ARGUMENT,
            "--http takes an address such as https://duebook.example.com, with no password or "
            f"token in it{instead_of}.",
        )
    parts = parse.urlsplit(url)
    project = parse.parse_qs(parts.query).get("project", [project])[0]
    path = parts.path.rstrip("/").removesuffix("/mcp") + "/mcp"
    query = parse.urlencode({"project": project} if project else {})
    return parts._replace(path=path, query=query).geturl()


def http_entry(client: Client, url: str, name: str) -> Entry:
    if client.http is None:
        raise Refusal(Code.NO_HTTP, f"{client.title} cannot use HTTP. Connect it without --http.")
    text = json.dumps(client.http).replace("<url>", url)
    return json.loads(text.replace("<variable>", token_variable(name)))
