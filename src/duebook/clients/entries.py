"""How a client is to reach a book: by starting duebook, or over HTTP."""

import json
import os
import re
import shutil
import sys
import sysconfig
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from urllib.parse import parse_qs, urlencode, urlsplit

from msgspec import Struct

from duebook.book.errors import Refusal
from duebook.book.text import quote
from duebook.clients.files import spelt_for
from duebook.clients.hooks import DEFAULT_NAME
from duebook.clients.table import Client, Entry
from duebook.settings import Settings

CARRIED = ("DUEBOOK_HOME", "DUEBOOK_DB", "DUEBOOK_LANGUAGE", "DUEBOOK_LEASE", "TZ")


class Launch(Struct):
    """Starts duebook on one book, whatever the environment."""

    command: list[str]
    env: dict[str, str]
    private: dict[Path, str] = {}
    """Files that must be written first."""

    def entry(self, client: Client) -> Entry:
        words = [*self.command, *client.arguments]
        start = {"command": words[0], "args": words[1:]}
        start = {"command": words} if client.command_as_list else start
        return {**client.stdio, **start, client.env_key: self.env}

    def prime(self) -> list[str]:
        """A hook cannot set variables."""
        db = ["--db", self.env["DUEBOOK_DB"]] if "DUEBOOK_DB" in self.env else []
        return [*program(), *db, "prime", "--home", self.env["DUEBOOK_HOME"]]


def program() -> list[str]:
    """This duebook by its full path: desktop clients do not have the shell's PATH."""
    script = shutil.which("duebook", path=sysconfig.get_path("scripts"))
    path = Path(script or sys.executable).as_posix()
    return [path] if script else [path, "-P", "-m", "duebook"]


def fingerprint(database: str) -> str:
    """Equal for two addresses of one book, and free of any password."""
    if "://" in database:
        address = urlsplit(database)
        kept = [it for it in address.query.split("&") if not it.startswith("password=")]
        database = f"{address.netloc.rpartition('@')[2]}{address.path}?{'&'.join(kept)}"
    else:
        database = str(Path(database).resolve())
    return sha256(os.fsencode(database)).hexdigest()[:16]


def launch_of(settings: Settings, *, db_given: bool) -> Launch:
    """A book that config.toml names is not pinned, so that clients follow it when it moves."""
    launch = Launch([*program(), "mcp"], {it: os.environ[it] for it in CARRIED if os.getenv(it)})
    home = settings.home
    if db_given or "DUEBOOK_DB" in launch.env:
        launch.env["DUEBOOK_DB"] = settings.database
        if re.match(r"\w+://([^/@]*:.*@|.*password=)", settings.database):
            # People publish their dotfiles, and anyone can read a hook's command line.
            home = home / "connections" / fingerprint(settings.database)
            values = {"db": launch.env.pop("DUEBOOK_DB"), "lease": settings.get("lease")}
            values = {key: value for key, value in values.items() if value}
            path = home / "config.toml"
            launch.private[path] = spelt_for(path, values | {"language": settings.language})
    launch.env["DUEBOOK_HOME"] = str(home)
    return launch


def launch_in(entry: Entry, client: Client) -> Launch:
    """The launch that a client's settings describe."""
    with suppress(KeyError, TypeError, AttributeError):
        command = entry["command"] if client.command_as_list else [entry["command"]]
        words = [str(word) for word in (*command, *entry.get("args", []))]
        if "mcp" in words:
            return Launch(words, {k: str(v) for k, v in entry.get(client.env_key, {}).items()})
    raise Refusal("BAD_CONFIG", "It does not run `duebook mcp`.")


def token_variable(name: str) -> str:
    own = "" if name == DEFAULT_NAME else f"{name.upper().replace('-', '_')}_"
    return f"DUEBOOK_{own}TOKEN"


def endpoint(url: str, project: str | None) -> str:
    """A server's address as its MCP endpoint for one project, unless it names one itself."""
    shape = r"https?://(\[[0-9a-f:]+\]|[\w.-]+)(:\d{1,5})?(/[\w./~-]*)?(\?project=[\w%+./~-]+)?"
    if not re.fullmatch(shape, url, re.IGNORECASE):
        raise Refusal(
            "BAD_ARGUMENT",
            "--http takes an address such as https://duebook.example.com, with no password or "
            f"token in it{'' if re.search('[@?]', url) else f', not {quote(url)}'}.",
        )
    parts = urlsplit(url)
    project = parse_qs(parts.query).get("project", [project])[0]
    path = parts.path.rstrip("/").removesuffix("/mcp") + "/mcp"
    return parts._replace(
        path=path, query=urlencode({"project": project} if project else {})
    ).geturl()


def http_entry(client: Client, url: str, name: str) -> Entry:
    if client.http is None:
        raise Refusal("NO_HTTP", f"{client.title} cannot use HTTP. Connect it without --http.")
    text = json.dumps(client.http).replace("<url>", url)
    return json.loads(text.replace("<variable>", token_variable(name)))
