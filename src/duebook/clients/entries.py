"""How a client is to reach a book: by starting duebook, or over HTTP."""

import json
import os
import re
import sys
import sysconfig
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from urllib import parse

from msgspec import Struct

from duebook.clients.hooks import DEFAULT_NAME
from duebook.clients.table import Client, Entry
from duebook.common.errors import Code, Refusal
from duebook.common.text import quote
from duebook.settings import Settings

CARRIED = ("DUEBOOK_HOME", "DUEBOOK_DB", "DUEBOOK_LANGUAGE", "DUEBOOK_LEASE", "TZ")
SECRET = "password|secret|scram_.*key"


class Launch(Struct):
    """Starts duebook on one book, whatever the environment."""

    command: list[str]
    env: dict[str, str]
    password_line: str | None = None
    """What the password file that the address names must hold."""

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
    script = Path(sysconfig.get_path("scripts"), "duebook.exe" if os.name == "nt" else "duebook")
    if script.is_file():
        return [script.as_posix()]
    return [Path(sys.executable).as_posix(), "-P", "-m", "duebook"]


def _parameters(address: str, environment: Mapping[str, str] = os.environ) -> dict[str, str]:
    """Those of a PostgreSQL address, with what PGHOST and the like add to it."""
    from psycopg.conninfo import conninfo_to_dict
    from psycopg.pq import Conninfo

    names = {it.keyword.decode(): it.envvar.decode() for it in Conninfo.get_defaults() if it.envvar}
    found = {key: environment.get(name) for key, name in names.items()} | conninfo_to_dict(address)
    return {key: str(value) for key, value in found.items() if value}


def fingerprint(database: str) -> str:
    """Equal for two addresses of one book, and free of any password."""
    if "://" in database:
        place = [*map(_parameters(database).get, ("service", "host", "port", "dbname", "options"))]
    else:
        place = [Path(database).resolve()]
    return sha256(os.fsencode(str(place))).hexdigest()


def launch_of(settings: Settings, password_file: Path, *, db_given: bool) -> Launch:
    """A book that config.toml names is not pinned, so that clients follow it when it moves."""
    env = {it: os.environ[it] for it in CARRIED if os.getenv(it)}
    launch = Launch([*program(), "mcp"], env | {"DUEBOOK_HOME": str(settings.home)})
    address = settings.database
    is_postgres = "://" in address
    needs_variables = is_postgres and _parameters(address) != _parameters(address, {})
    if not (db_given or "DUEBOOK_DB" in env or needs_variables):
        return launch
    if is_postgres:
        parameters = _parameters(address)
        # People publish their dotfiles, and anyone can read a hook's command line.
        if password := parameters.pop("password", None):
            launch.password_line = "*:*:*:*:" + re.sub(r"[:\\]", r"\\\g<0>", password) + "\n"
            parameters["passfile"] = str(password_file)
        if secret := next((key for key in parameters if re.search(SECRET, key)), None):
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
            return Launch(words, {k: str(v) for k, v in entry.get(client.env_key, {}).items()})
    raise Refusal(Code.BAD_CONFIG, "It does not run `duebook mcp`.")


def token_variable(name: str) -> str:
    own = "" if name == DEFAULT_NAME else f"{name.upper().replace('-', '_')}_"
    return f"DUEBOOK_{own}TOKEN"


def endpoint(url: str, project: str | None) -> str:
    """A server's address as its MCP endpoint for one project, unless it names one itself."""
    shape = r"https?://(\[[0-9a-f:]+\]|[\w.-]+)(:\d{1,5})?(/[\w./~-]*)?(\?project=[\w%+./~-]+)?"
    if not re.fullmatch(shape, url, re.IGNORECASE):
        raise Refusal(
            Code.BAD_ARGUMENT,
            "--http takes an address such as https://duebook.example.com, with no password or "
            f"token in it{'' if re.search('[@?]', url) else f', not {quote(url)}'}.",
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
