"""Where each client keeps its settings, and the form of a server and a hook in them."""

import os
import sys
from pathlib import Path
from typing import Any

from msgspec import Struct

from duebook.clients.hooks import DEFAULT_NAME
from duebook.common.repository import find_repository

Entry = dict[str, Any]


class Hooks(Struct, frozen=True):
    file: Path
    start: str = "SessionStart"
    before_tool: str | None = None
    """The event before a tool call. None if calls name their session, or cannot be changed."""
    timeout: int = 20
    flat: bool = False
    """Commands are listed directly under their event, and the file has a version."""
    powershell: bool = os.name == "nt"
    """Hooks run in PowerShell."""
    names_shell: bool = False
    """A hook has to ask for PowerShell, or it would run in Git Bash wherever that is installed."""
    borrowed: bool = False
    """Cursor runs these hooks as well as its own."""


class Client(Struct, frozen=True, kw_only=True):
    title: str
    file: Path
    other_files: tuple[Path, ...] = ()
    """Other places where its settings may have been when duebook was connected."""
    also_writes: tuple[Path, ...] = ()
    """Those of them that another version of the client reads."""
    key: str = "mcpServers"
    stdio: Entry = {}
    """What an entry needs besides its command."""
    defaults: Entry = {}
    """Top-level settings that come and go with duebook, unless the person has chosen others."""
    arguments: tuple[str, ...] = ()
    command_as_list: bool = False
    env_key: str = "env"
    project_file: str | None = None
    """Its settings file in a repository, if an entry there can read a token from a variable."""
    http: Entry | None = None
    """`<url>` and `<variable>` are filled in."""
    http_name: str = DEFAULT_NAME
    """For a client that would merge a repository's entry with the user's of the same name."""
    hooks: Hooks | None = None
    plugin: Path | None = None
    """The folder for hooks that are written in JavaScript."""
    afterwards: str = ""
    """What to tell the person once it is connected."""

    def is_installed(self) -> bool:
        own_folder = self.hooks.file.parent if self.hooks else self.file.parent
        return self.file.exists() or own_folder.is_dir()

    def files(self) -> list[Path]:
        return list(dict.fromkeys((self.file, *self.other_files)))

    def file_here(self) -> Path | None:
        """Its settings file in the checkout that holds the working folder."""
        if not self.project_file or not find_repository("."):
            return None
        folders = (Path.cwd(), *Path.cwd().parents)
        checkout = next(folder for folder in folders if (folder / ".git").exists())
        return checkout / self.project_file


def _folder(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default)


def _bearer(token: str, **fields: Any) -> Entry:
    """An HTTP entry that sends `token`. Without `fields`, it has just a `url`."""
    return {**(fields or {"url": "<url>"}), "headers": {"Authorization": f"Bearer {token}"}}


def _first_existing(*paths: Path) -> Path:
    return next(filter(Path.exists, paths), paths[-1])


WINDOWS = sys.platform == "win32"
HOME = Path.home()
XDG = _folder("XDG_CONFIG_HOME", HOME / ".config")
CONFIG = _folder("APPDATA", HOME / "AppData/Roaming") if WINDOWS else XDG
APPS = HOME / "Library/Application Support" if sys.platform == "darwin" else CONFIG
LOCAL = _folder("LOCALAPPDATA", HOME / "AppData/Local")
CODEX = _folder("CODEX_HOME", HOME / ".codex")
GEMINI = _folder("GEMINI_CLI_HOME", HOME) / ".gemini/settings.json"
OPENCODE = (XDG / "opencode/opencode.jsonc", XDG / "opencode/opencode.json")
WINDSURF = (CONFIG / "devin", HOME / ".codeium/windsurf")
TOKEN_PLACEHOLDER = "YOUR-TOKEN"

CLIENTS = {
    "claude-code": Client(
        title="Claude Code",
        file=_folder("CLAUDE_CONFIG_DIR", HOME) / ".claude.json",
        project_file=".mcp.json",
        http=_bearer("${<variable>}", type="http", url="<url>"),
        hooks=Hooks(
            _folder("CLAUDE_CONFIG_DIR", HOME / ".claude") / "settings.json",
            before_tool="PreToolUse",
            names_shell=True,
            borrowed=True,
        ),
    ),
    "claude-desktop": Client(
        title="Claude Desktop",
        file=_first_existing(*LOCAL.glob("Packages/Claude_*/LocalCache/Roaming"), APPS)
        / "Claude/claude_desktop_config.json",
    ),
    "cursor": Client(
        title="Cursor",
        file=HOME / ".cursor/mcp.json",
        arguments=("--project", "${workspaceFolder}"),
        project_file=".cursor/mcp.json",
        http=_bearer("${env:<variable>}"),
        hooks=Hooks(HOME / ".cursor/hooks.json", "sessionStart", flat=True),
    ),
    "codex": Client(
        title="Codex",
        file=CODEX / "config.toml",
        key="mcp_servers",
        # It passes on few variables, and the sync, the desktop and the phone need these.
        stdio={
            "env_vars": [
                "SSH_AUTH_SOCK",
                "GIT_SSH_COMMAND",
                "GIT_ASKPASS",
                "DBUS_SESSION_BUS_ADDRESS",
                "DUEBOOK_NOTIFY_URL",
            ]
        },
        # Otherwise a turn waits one second for servers, then goes on without their tools.
        defaults={"mcp_optional_startup_grace_ms": 9_500},
        project_file=".codex/config.toml",
        http={"url": "<url>", "bearer_token_env_var": "<variable>"},
        http_name="duebook-http",
        hooks=Hooks(CODEX / "hooks.json"),
        afterwards="Codex runs a hook only once you have trusted it, under /hooks.",
    ),
    "gemini": Client(
        title="Gemini CLI",
        file=GEMINI,
        project_file=".gemini/settings.json",
        http=_bearer("${<variable>}", type="http", url="<url>"),
        hooks=Hooks(GEMINI, before_tool="BeforeTool", timeout=20_000),
        afterwards="Gemini CLI starts servers only in folders that you have trusted.",
    ),
    "antigravity": Client(
        title="Antigravity",
        file=HOME / ".gemini/config/mcp_config.json",
        http=_bearer(TOKEN_PLACEHOLDER, serverUrl="<url>"),
    ),
    "hermes": Client(
        title="Hermes",
        file=_folder("HERMES_HOME", LOCAL / "hermes" if WINDOWS else HOME / ".hermes")
        / "config.yaml",
        key="mcp_servers",
        arguments=("--client", "Hermes"),  # it gives the SDK's default name
        http=_bearer(TOKEN_PLACEHOLDER),
    ),
    "vscode": Client(
        title="VS Code",
        file=APPS / "Code/User/mcp.json",
        key="servers",
        stdio={"type": "stdio"},
        project_file=".vscode/mcp.json",
        http=_bearer("${env:<variable>}", type="http", url="<url>"),
    ),
    "opencode": Client(
        title="opencode",
        file=_first_existing(*OPENCODE),
        other_files=OPENCODE,
        key="mcp",
        stdio={"type": "local"},
        command_as_list=True,
        env_key="environment",
        project_file="opencode.json",
        http=_bearer("{env:<variable>}", type="remote", url="<url>", oauth=False),
        plugin=XDG / "opencode/plugins",
    ),
    "windsurf": Client(
        title="Windsurf",
        file=_first_existing(*WINDSURF, WINDSURF[0]) / "mcp_config.json",
        other_files=tuple(folder / "mcp_config.json" for folder in WINDSURF),
        also_writes=tuple(folder / "mcp_config.json" for folder in WINDSURF if folder.is_dir()),
        project_file=".devin/mcp_config.json",
        http=_bearer("${env:<variable>}", transport="http", url="<url>"),
    ),
    "zed": Client(
        title="Zed",
        file=(HOME / ".config" if sys.platform == "darwin" else CONFIG)
        / ("Zed" if WINDOWS else "zed")
        / "settings.json",
        key="context_servers",
        http=_bearer(TOKEN_PLACEHOLDER),
    ),
}
