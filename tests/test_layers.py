"""The import rules of ARCHITECTURE.md."""

import ast
import re
import subprocess
import sys

from tests.support.machine import ROOT

SOURCE = ROOT / "src" / "duebook"
CORE = {"common", "book", "settings", "__version__"}
MAY_IMPORT = {
    "common": set(),
    "store": {"common"},
    "book": {"common", "store", "settings"},
    "formats": CORE,
    "drafting": CORE | {"formats"},
    "clients": CORE,
    "mcp": CORE,
    "mnemosyne": CORE,
    "web": CORE | {"mcp", "mnemosyne", "formats", "drafting"},
    "cli": CORE | {"mcp", "web", "formats", "drafting", "clients"},
}


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names = (f"{prefix}{alias.name}".split(".") for alias in node.names)
            yield from (parts[1] for parts in names if parts[0] == "duebook" and parts[1:])


def test_each_package_imports_only_what_it_may_and_doors_write_no_sql():
    for path in SOURCE.glob("*/**/*.py"):
        package = path.relative_to(SOURCE).parts[0]
        assert set(imported_by(path)) <= MAY_IMPORT[package] | {package}, path
        if package not in ("book", "store"):
            assert not re.search(r"\bSELECT\b|\bINSERT INTO\b|work\.db", path.read_text("utf-8")), (
                path
            )


def test_a_short_command_loads_no_server_library(laptop):
    command = [sys.executable, "-X", "importtime", "-m", "duebook", "list"]
    log = subprocess.run(command, env=laptop.env, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "apsw" in loaded
    assert not loaded & {"mcp", "pydantic", "starlette", "anyio", "psycopg", "icalendar", "psutil"}
