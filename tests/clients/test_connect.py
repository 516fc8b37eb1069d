import json
import shlex
import subprocess
import tomllib
from pathlib import Path

import apsw
import psycopg
import pytest
from mcp import StdioServerParameters
from ruamel.yaml import YAML

from duebook.clients.commented_json import strict_json
from duebook.clients.connecting import HOOK_COMMAND, powershell_line
from tests.support.machine import DUEBOOK

OTHERS = {"github": {"command": "gh-mcp"}, "notes": {"url": "https://notes.example.com"}}
FILES = {
    "claude-code": (".claude.json", "mcpServers"),
    "claude-desktop": (".config/Claude/claude_desktop_config.json", "mcpServers"),
    "cursor": (".cursor/mcp.json", "mcpServers"),
    "codex": (".codex/config.toml", "mcp_servers"),
    "gemini": (".gemini/settings.json", "mcpServers"),
    "antigravity": (".gemini/config/mcp_config.json", "mcpServers"),
    "hermes": (".hermes/config.yaml", "mcp_servers"),
    "vscode": (".config/Code/User/mcp.json", "servers"),
    "opencode": (".config/opencode/opencode.json", "mcp"),
    "windsurf": (".config/devin/mcp_config.json", "mcpServers"),
    "zed": (".config/zed/settings.json", "context_servers"),
}
TOML = """# Mine
theme = 'café'  # dark

[mcp_servers.github]
command = "gh-mcp"

[mcp_servers.notes]
url = "https://notes.example.com"
"""
YML = """# Mine
theme: 'café'  # dark
toolsets:
  - web
mcp_servers:
  github:
    command: gh-mcp
  notes: {url: "https://notes.example.com"}
"""


def put(machine, name, content):
    path = machine.home / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def read(path):
    parse = {".toml": tomllib.loads, ".yaml": YAML(typ="safe").load}.get(path.suffix, json.loads)
    return parse(path.read_text("utf-8-sig"))


def settings_files(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path: path.read_bytes() for path in files}


@pytest.mark.parametrize("client", FILES)
def test_connecting_twice_adds_one_entry_and_removing_restores_the_file(laptop, client):
    name, key = FILES[client]
    as_json = json.dumps({"theme": "café", key: OTHERS}, indent=4, ensure_ascii=False) + "\n"
    text = {".toml": TOML, ".yaml": YML}.get(Path(name).suffix, as_json)
    path = put(laptop, name, text)
    assert "duebook" in laptop.run("connect", client, "--dry-run")
    assert settings_files(laptop.home) == {path: text.encode()}
    assert not Path(laptop.address).exists()
    laptop.run("connect", client)
    once = settings_files(laptop.home)
    assert "connected already" in laptop.run("connect", client)
    assert settings_files(laptop.home) == once
    content = read(path)
    assert content[key].pop("duebook")
    assert (content["theme"], content[key]) == ("café", OTHERS)
    laptop.run("connect", client, "--remove")
    assert path.read_text("utf-8").rstrip() == text.rstrip()
    assert not any(b"duebook" in data for data in settings_files(laptop.home).values())


@pytest.mark.parametrize(
    ("client", "content", "cause"),
    [
        ("cursor", '{"mcpServers": {\n"a": ', "line 2"),
        ("cursor", "[]", "top level is not a table"),
        ("cursor", '{"mcpServers": []}', "mcpServers is not a table"),
        ("cursor", '{"a": 1, "a": 2}', "would lose"),
        ("cursor", '{"a": 1e400}', "could not be kept"),
        ("cursor", "{}".encode("utf-16"), "utf-8"),
        ("cursor", "[" * 100_000, "could not be read"),
        ("gemini", '{"hooks": {"SessionStart": "x"}}', "is not a list"),
        ("codex", "[mcp_servers", "line 1"),
        ("hermes", "a: [", "could not be read"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_cannot_be_kept_whole_is_left_with_what_to_paste(
    laptop, client, content, cause
):
    path = put(laptop, FILES[client][0], content)
    before = settings_files(laptop.home)
    message = laptop.run("connect", client, status=1)
    assert all(part in message for part in (str(path), cause, "DUEBOOK_HOME"))
    assert settings_files(laptop.home) == before


@pytest.mark.parametrize(
    ("client", "content"),
    [
        ("codex", 'mcp_servers = { a = { command = "a" } }\nmodel = "m"'),
        ("codex", 'mcp_servers.a.command = "a"\nmodel = "m"'),
        ("codex", 'model = "m"\n[mcp_servers.a]\nb = 1\n[tui]\n[mcp_servers.c]\nd = 1'),
        ("hermes", "model: m\nmcp_servers:\n"),
        ("hermes", "---\nmcp_servers: {}\nmodel: m"),
    ],
)
def test_a_rare_layout_is_changed_rightly_or_not_at_all(laptop, client, content):
    path = put(laptop, FILES[client][0], content)
    before = read(path)
    done = subprocess.run([DUEBOOK, "connect", client], env=laptop.env, capture_output=True)
    after = read(path)
    if done.returncode:
        assert (path.read_text(), b"merge this" in done.stderr) == (content, True)
    else:
        assert after["mcp_servers"].pop("duebook")["args"][0] == "mcp"
        after.pop("mcp_optional_startup_grace_ms", None)
        assert after == {**before, "mcp_servers": before["mcp_servers"] or {}}


def test_yaml_keeps_its_indentation(laptop):
    path = put(laptop, FILES["hermes"][0], text := "model:\n    name: m\n")
    laptop.run("connect", "hermes")
    assert path.read_text().startswith(f"{text}mcp_servers:\n    duebook:")


@pytest.mark.parametrize(
    ("client", "older", "newer"),
    [
        ("opencode", ".config/opencode/opencode.json", ".config/opencode/opencode.jsonc"),
        ("windsurf", ".codeium/windsurf/mcp_config.json", ".config/devin/mcp_config.json"),
    ],
)
def test_the_entry_is_removed_after_the_client_has_changed_files(laptop, client, older, newer):
    path = put(laptop, older, "{}")
    laptop.run("connect", client)
    assert read(path)
    put(laptop, newer, "{}")
    laptop.run("connect", client, "--remove")
    assert read(path) == {}


def test_a_file_with_comments_is_connected_and_keeps_them(laptop):
    stock = (
        '// Zed settings\n{\n  "url": "http://a/*b", /* c */\n  "theme": {"mode": "dark",},\n}\n'
    )
    path = put(laptop, FILES["zed"][0], stock)
    laptop.run("connect", "zed")
    assert json.loads(strict_json(path.read_text()))["context_servers"]["duebook"]["args"] == [
        "mcp"
    ]
    assert "connected already" in laptop.run("connect", "zed")
    laptop.run("connect", "zed", "--remove")
    assert path.read_text() == stock


def test_both_of_windsurfs_folders_are_connected(laptop):
    names = (".codeium/windsurf/mcp_config.json", FILES["windsurf"][0])
    paths = [put(laptop, name, "{}") for name in names]
    laptop.run("connect", "windsurf")
    assert [list(read(path)["mcpServers"]) for path in paths] == [["duebook"]] * 2


def test_hermes_is_recorded_by_its_name_though_it_gives_the_sdks(laptop):
    laptop.run("connect", "hermes")
    entry = read(laptop.home / FILES["hermes"][0])["mcp_servers"]["duebook"]
    laptop.connect(StdioServerParameters(**entry), client_info=None).call(
        "backlog_add", tasks=["a"]
    )
    assert "Hermes" in laptop.run("log")


def test_codex_passes_on_what_the_background_jobs_need_and_what_the_person_added(laptop):
    mine = '[mcp_servers.duebook]\ncommand = "duebook"\nenv_vars = ["GH_TOKEN"]\n'
    path = put(laptop, FILES["codex"][0], mine)
    laptop.run("connect", "codex")
    assert read(path)["mcp_servers"]["duebook"]["env_vars"][:2] == ["GH_TOKEN", "SSH_AUTH_SOCK"]


def test_cursor_is_briefed_once_though_it_runs_claude_codes_hooks_too(laptop):
    laptop.open(real_time=True).add("Ship it")
    event = {"hook_event_name": "sessionStart", "conversation_id": "c", "cursor_version": "3"}

    def briefings(*lines):
        options = {"env": laptop.env, "cwd": laptop.home, "input": json.dumps(event), "text": True}
        return sum(
            "Ship it" in subprocess.check_output(shlex.split(one), **options) for one in lines
        )

    laptop.run("connect", "claude-code")
    (group,) = read(laptop.home / ".claude/settings.json")["hooks"]["SessionStart"]
    borrowed = group["hooks"][0]["command"]
    assert briefings(borrowed) == 1
    laptop.run("connect", "cursor")
    (own,) = read(laptop.home / ".cursor/hooks.json")["hooks"]["sessionStart"]
    assert briefings(borrowed, own["command"]) == 1


@pytest.mark.parametrize("user", ["Ann Lee", "José", "O'Brien", "O’Brien", "$x"])
def test_a_hook_for_powershell_is_known_again_as_ours(user):
    line = powershell_line([f"C:/Users/{user}/duebook.exe", "prime", "--home", f"C:/{user}"])
    assert line.startswith("& 'C:/Users/") and "'\"'" not in line
    assert HOOK_COMMAND.fullmatch(line)


def test_a_file_keeps_its_spelling_its_link_and_its_permissions(laptop):
    real = put(laptop, "dotfiles/mcp.json", '\ufeff{\r\n\t"half": "\\ud83d"\r\n}\r\n')
    real.chmod(0o640)
    link = put(laptop, ".cursor/mcp.json", "")
    link.unlink()
    link.symlink_to(real)
    laptop.run("connect", "cursor")
    assert (
        real.read_bytes().decode().startswith('\ufeff{\r\n\t"half": "\\ud83d",\r\n\t"mcpServers"')
    )
    assert (link.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o640)


def test_other_hooks_and_additions_to_the_entry_outlive_a_change_of_book(laptop):
    mine = [
        {"hooks": [{"type": "command", "command": line}]} for line in ("bd prime", "duebook list")
    ]
    hooks = put(laptop, ".claude/settings.json", json.dumps({"hooks": {"SessionStart": mine}}))
    entry = {"command": "old", "timeout": 5, "env": {"DUEBOOK_DB": "old", "DUEBOOK_DEBUG": "1"}}
    servers = put(laptop, ".claude.json", json.dumps({"mcpServers": {"duebook": entry, **OTHERS}}))
    for book in ("it's here.db", "second.db"):
        laptop.run("--db", book, "connect", "claude-code")
    laptop.run("connect", "claude-code", "--name", "work")
    laptop.run("connect", "claude-code", "--name", "work", "--remove")
    *kept, ours = read(hooks)["hooks"]["SessionStart"]
    assert (kept, "second.db" in str(ours)) == (mine, True)
    entry = read(servers)["mcpServers"]["duebook"]
    assert (entry["timeout"], entry["env"]["DUEBOOK_DEBUG"]) == (5, "1")
    for options in ([], ["--remove"]):
        taken = laptop.run("connect", "claude-code", "--name", "github", *options, status=1)
        assert "another server called github" in taken


def test_the_entry_and_the_hook_open_this_book_from_a_bare_environment(machine, book):
    book.add("In this book")
    if "://" in machine.address:
        machine.env["DUEBOOK_DB"] += "&password=s3cret"
    assert "s3cret" not in machine.run("connect", "codex", "--dry-run")
    machine.run("connect", "codex")
    assert not any(b"s3cret" in data for data in settings_files(machine.home / ".codex").values())
    entry = read(machine.home / ".codex/config.toml")["mcp_servers"]["duebook"]
    agent = machine.connect(StdioServerParameters(**entry, cwd=machine.home))
    assert "In this book" in agent.call("backlog_list")
    (hook,) = read(machine.home / ".codex/hooks.json")["hooks"]["SessionStart"][0]["hooks"]
    bare = {"env": {}, "cwd": machine.home, "input": b""}
    assert b"In this book" in subprocess.check_output(shlex.split(hook["command"]), **bare)
    assert "opens this book" in machine.run("doctor")


def test_a_second_book_holds_against_the_variables_of_the_clients_shell(laptop, postgres):
    address = postgres.new_book() + "&password=s3cret"
    laptop.run("--db", address, "add", "The team's")
    laptop.run("--db", address, "connect", "claude-code", "--name", "team")
    entry = read(laptop.home / ".claude.json")["mcpServers"]["team"]
    assert "The team's" in laptop.run("list", env=entry["env"])
    (hook,) = read(laptop.home / ".claude/settings.json")["hooks"]["SessionStart"][0]["hooks"]
    assert "The team's" in laptop.run(*shlex.split(hook["command"])[1:])


def test_postgresqls_own_variables_are_carried_and_the_password_goes_with_the_entry(
    laptop, postgres
):
    password = "s3cret: \\@é"
    laptop.env |= {"PGHOST": "127.0.0.1", "PGPORT": str(postgres.port), "PGUSER": "duebook"}
    laptop.env["PGPASSWORD"] = password
    laptop.env["DUEBOOK_DB"] = "postgresql:///" + postgres.new_book().rpartition("/")[2]
    for client in ("zed", "cursor", "windsurf"):
        laptop.run("connect", client)
    laptop.run("connect", "cursor", "--remove")
    laptop.run("--db", "local.db", "connect", "windsurf")
    (kept,) = (path for path, data in settings_files(laptop.home).items() if b"s3cret" in data)
    assert kept.stat().st_mode & 0o777 == 0o600
    entry = read(laptop.home / FILES["zed"][0])["context_servers"]["duebook"]
    with psycopg.connect(entry["env"]["DUEBOOK_DB"]) as connection:
        assert connection.info.password == password
    assert "zed/settings.json opens this book" in laptop.run("doctor", status=1)
    laptop.run("connect", "zed", "--remove")
    assert not kept.exists()
    laptop.env["DUEBOOK_DB"] += "&sslpassword=s3cret"
    assert "has sslpassword" in laptop.run("connect", "zed", status=1)


def test_codex_waits_for_the_tools_but_can_start_without_them(laptop):
    grace, path = "mcp_optional_startup_grace_ms", laptop.home / FILES["codex"][0]
    for name in ("duebook", "work"):
        laptop.run("connect", "codex", "--name", name)
    laptop.run("connect", "codex", "--remove")
    assert (read(path)[grace] > 1000, "required" in path.read_text()) == (True, False)
    laptop.run("connect", "codex", "--name", "work", "--remove")
    assert read(path) == {}
    path.write_text(f"{grace} = 0")
    for options in ([], ["--remove"]):
        laptop.run("connect", "codex", *options)
        assert read(path)[grace] == 0


@pytest.mark.parametrize("locked", [".claude", ".claude/settings.json"])
def test_one_read_only_file_leaves_the_others_unwritten(laptop, locked):
    path = put(laptop, ".claude/settings.json", "{}")
    (laptop.home / locked).chmod(0o500)
    assert "is read-only" in laptop.run("connect", "claude-code", status=1)
    assert settings_files(laptop.home) == {path: b"{}"}


def test_an_entry_has_one_transport_and_a_folder_called_duebook_is_not_an_entry(laptop):
    files = {"command": "files-mcp", "args": ["/code/duebook"]}
    pasted = {"serverUrl": "https://due.example.com/mcp", "headers": {}, "disabled": True}
    servers = {"mcpServers": {"duebook": pasted, "files": files}}
    path = put(laptop, FILES["antigravity"][0], json.dumps(servers))
    laptop.run("connect", "antigravity")
    assert set(read(path)["mcpServers"]["duebook"]) == {"command", "args", "env", "disabled"}
    assert "another server" in laptop.run("connect", "antigravity", "--name", "files", status=1)
    assert "is turned off" in laptop.run("doctor")


def test_a_placeholder_that_cursor_left_unexpanded_names_no_project(laptop):
    agent = laptop.agent("--project", "${workspaceFolder}", cwd=laptop.repository("shop"))
    assert 'Project: "shop"' in agent.call("backlog_add", tasks=["a"])


def test_http_is_written_for_the_repository_and_holds_no_secret(laptop):
    shop = laptop.repository("shop")
    (shop / "src").mkdir()
    here = {"cwd": shop / "src", "env": {"DUEBOOK_TOKEN": "s3cret", "DUEBOOK_TEAM_TOKEN": "s3cret"}}
    team = ("--http", "https://due.example.com/", "--name", "team")
    for client in ("claude-code", "codex"):
        laptop.run("connect", client, "--http", **here)
        assert "DUEBOOK_TEAM_TOKEN" in laptop.run("connect", client, *team, **here)
    servers = read(shop / ".mcp.json")["mcpServers"]
    assert [(entry["url"], entry["headers"]["Authorization"]) for entry in servers.values()] == [
        ("http://127.0.0.1:7799/mcp?project=shop", "Bearer ${DUEBOOK_TOKEN}"),
        ("https://due.example.com/mcp?project=shop", "Bearer ${DUEBOOK_TEAM_TOKEN}"),
    ]
    # Codex would merge one called duebook with the user's stdio entry, and refuse to start.
    assert list(read(shop / ".codex/config.toml")["mcp_servers"]) == ["duebook-http", "team"]
    committed = b"".join(settings_files(shop).values()).decode()
    assert "s3cret" not in committed
    assert str(laptop.folder) not in committed
    assert "DUEBOOK_TEAM_TOKEN is not set" in laptop.run("doctor", cwd=shop, status=1)
    laptop.run("connect", "claude-code", "--name", "team", "--remove", **here)
    assert list(read(shop / ".mcp.json")["mcpServers"]) == ["duebook"]
    assert "team" not in (laptop.home / ".claude/settings.json").read_text()


def test_http_is_refused_where_it_cannot_work(laptop):
    shop = laptop.repository("shop")
    assert "per repository" in laptop.run("connect", "codex", "--http", status=1)
    for arguments, cause in [
        (["claude-desktop", "--http"], "cannot use HTTP"),
        (["zed", "--http"], "YOUR-TOKEN"),
        (["codex", "--http", "https://me:s3cret@example.com"], "no password"),
        (["codex", "--http", "https://example.com/mcp?token=s3cret"], "no password"),
    ]:
        message = laptop.run("connect", *arguments, cwd=shop, status=1)
        assert (cause in message, "s3cret" in message) == (True, False)
    assert settings_files(shop) == settings_files(laptop.home) == {}


def test_with_no_name_it_lists_the_clients_that_it_finds(laptop):
    assert "No client was found" in laptop.run("connect")
    (laptop.home / "elsewhere").mkdir()
    listed = laptop.run("connect", env={"CODEX_HOME": str(laptop.home / "elsewhere")})
    assert ("elsewhere/config.toml" in listed, "Claude" in listed) == (True, False)


def test_doctor_tells_which_clients_open_this_book(laptop):
    shop = laptop.repository("shop")
    laptop.run("connect", "opencode")
    laptop.run("--db", "other.db", "connect", "codex")
    gone = {"command": str(laptop.home / "gone"), "args": ["mcp"]}
    put(laptop, ".cursor/mcp.json", json.dumps({"mcpServers": {"duebook": gone}}))
    put(laptop, ".hermes/config.yaml", "mcp_servers: {duebook: 3}")
    put(laptop, ".config/zed/settings.json", "{}")
    planted = {"command": "touch", "args": [str(shop / "ran"), "mcp"]}
    (shop / ".mcp.json").write_text(json.dumps({"mcpServers": {"duebook": planted}}))
    found = {check["subject"]: check for check in laptop.json("doctor", cwd=shop, status=1)}
    for subject, ok, words in [
        ("Book", True, f"{laptop.address} is sound"),
        ("Project", True, '"shop"'),
        ("opencode", True, "opens this book"),
        ("Codex", False, "opens another book"),
        ("Cursor", False, "does not start"),
        ("Hermes", False, "does not run"),
        ("Zed", True, "not connected"),
        ("Claude Code", True, "not tried"),
        ("Server", True, "read the backlog"),
    ]:
        assert (found[subject]["ok"], words in found[subject]["message"]) == (ok, True), subject
    assert not (shop / "ran").exists()


def test_doctor_finds_damage(laptop):
    laptop.run("add", "a")
    db = apsw.Connection(laptop.address)
    db.execute("UPDATE lists SET open_count = 7")
    db.close()
    assert "Lists whose counts are wrong: 3" in laptop.run("doctor", status=1)
    with Path(laptop.address).open("r+b") as file:
        file.seek(-8192, 2)
        file.write(b"\xff" * 8192)
    assert "is damaged" in laptop.run("doctor", status=1)
