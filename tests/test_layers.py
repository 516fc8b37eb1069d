"""The import rules of ARCHITECTURE.md."""

import ast
import re
import subprocess
import sys
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name

import pytest

from duebook.cli.app import COMMANDS
from duebook.formats.registry import READERS, WRITERS
from tests.support.machine import ROOT

SOURCE = ROOT / "src" / "duebook"
BELOW_THE_DOORS = {"common", "book", "settings", "__init__"}  # `__init__` has the version
MAY_IMPORT = {
    "common": set(),
    "store": {"common"},
    "book": {"common", "store"},
    "settings": {"common"},
    "formats": BELOW_THE_DOORS,
    "drafting": BELOW_THE_DOORS | {"formats", "clients"},
    "clients": BELOW_THE_DOORS,
    "network": {"common"},
    "bundle": set(),
    "calendars": BELOW_THE_DOORS | {"store", "formats", "network", "jobs"},
    "backups": {"common", "store", "book", "formats"},
    "git": {"common"},
    "identity": {"common", "book", "settings", "git"},
    "evidence": {"common", "book", "git"},
    "reports": {"common", "book", "formats", "evidence"},
    "jobs": {"common", "book"},
    "notifications": BELOW_THE_DOORS | {"jobs", "network"},
    "sync": BELOW_THE_DOORS | {"git", "jobs", "identity"},
    "background": BELOW_THE_DOORS | {"jobs", "notifications", "sync", "calendars"},
    "work": BELOW_THE_DOORS | {"git", "clients"},
    "api": {
        "calendars",
        "drafting",
        "sync",
        "identity",
        "common",
        "book",
        "settings",
        "formats",
        "backups",
        "evidence",
        "reports",
    },
    "mcp": BELOW_THE_DOORS | {"background", "bundle", "evidence"},
    "mnemosyne": BELOW_THE_DOORS,
    "web": BELOW_THE_DOORS
    | {"background", "bundle", "jobs", "identity", "calendars"}
    | {"mcp", "mnemosyne", "formats", "drafting", "evidence", "reports"},
    "cli": BELOW_THE_DOORS
    | {"background", "jobs", "notifications", "identity", "calendars", "sync"}
    | {"work"}
    | {"mcp", "web", "formats", "drafting", "clients", "backups", "evidence", "reports"},
    "__init__": {"common", "settings", "api"},
    "__main__": {"cli"},
}
BOOK_RULES = {"core", "invariants", "auth", "tasks", "agenda", "agents", "history"}
MAY_IMPORT_IN_BOOK = {
    "__init__": set(),
    "core": set(),
    "invariants": {"core"},
    "auth": {"core"},
    "tasks": {"core", "invariants", "merge"},
    "agenda": {"core", "invariants", "tasks"},
    "agents": {"core", "invariants", "tasks", "agenda"},
    "history": {"core", "invariants", "auth", "tasks", "agenda", "calendars"},
    "merge": {"core"},
    "transfer": {"core", "invariants", "tasks", "agenda", "merge"},
    "calendars": {"core", "invariants", "tasks", "agenda", "merge", "transfer"},
    "sharing": {"core", "invariants", "tasks", "merge", "transfer"},
    "board": BOOK_RULES | {"book", "sharing", "integrity"},
    "phone": BOOK_RULES,
    "finishing": BOOK_RULES,
    "book": BOOK_RULES | {"finishing", "transfer", "integrity"},
    "integrity": BOOK_RULES | {"transfer", "book"},
}
MAY_IMPORT_IN_TASKS = {
    "shared": {"recurring"},  # the files that are in no sub-package
    "recurring": {"shared"},
    "news": {"shared"},
    "work": {"shared", "news"},
    "queries": {"shared", "work"},
    "changes": {"shared", "recurring", "news", "work"},
    "filing": {"shared", "recurring", "work", "changes"},
}
IMPORTED_BY_NAME = {
    "cli.app": {f"cli.{module}" for module in COMMANDS.values()},
    "formats.registry": {f"formats.{module}" for module in [*READERS.values(), *WRITERS.values()]},
}
"""The modules that call `import_module`, and what they load with it."""
FILES = {
    ".".join(path.relative_to(SOURCE).with_suffix("").parts): path for path in SOURCE.rglob("*.py")
}
"""Each source file, by a name such as `book.core.tables` or `cli.__init__`."""


def import_statements(source):
    """Every import, whether at the top, under TYPE_CHECKING or inside a function."""
    nodes = ast.walk(ast.parse(source))
    return [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]


def imported_files(importer, source):
    """The project's files that `source` imports from."""
    package = f"duebook.{importer}".rpartition(".")[0]
    found = set()
    for statement in import_statements(source):
        prefix = ""
        if isinstance(statement, ast.ImportFrom):
            prefix = resolve_name("." * statement.level + (statement.module or ""), package) + "."
        for alias in statement.names:
            top, *parts = (prefix + alias.name).split(".")
            if top == "duebook":
                found.add(file_defining(parts))
    return found


def file_defining(parts):
    for name in (".".join(parts), ".".join([*parts, "__init__"])):
        if name in FILES:
            return name
    return file_defining(parts[:-1])


IMPORTS = sorted(
    (importer, imported)
    for importer, path in FILES.items()
    for imported in imported_files(importer, path.read_text("utf-8"))
    | IMPORTED_BY_NAME.get(importer, set())
)


def top_package(name):
    return name.split(".")[0]


def book_package(name):
    """The part of `book/` that a file is in, or None."""
    return name.split(".")[1] if top_package(name) == "book" else None


def tasks_package(name):
    """The part of `book/tasks/` that a file is in, or None."""
    if book_package(name) != "tasks":
        return None
    return name.split(".")[2] if name.count(".") > 2 else "shared"


def forbidden_imports(package_of, may_import):
    forbidden = []
    for importer, imported in IMPORTS:
        source, target = package_of(importer), package_of(imported)
        if source and target and source != target and target not in may_import[source]:
            forbidden.append((importer, imported))
    return forbidden


def find_cycle(edges):
    sorter = TopologicalSorter()
    for source, target in edges:
        if source != target:
            sorter.add(target, source)
    try:
        sorter.prepare()
    except CycleError as error:
        return " -> ".join(error.args[1])
    return None


def test_hidden_and_relative_imports_are_seen_and_a_cycle_is_spelled_out():
    source = """
if TYPE_CHECKING:
    from duebook.book.core import tables
def later():
    import duebook.store.base, json
    from ..settings import Settings
    from duebook import Refusal
"""
    found = imported_files("cli.app", source)
    assert found == {"book.core.tables", "store.base", "settings", "__init__"}
    assert find_cycle([("a", "b"), ("b", "c"), ("c", "b")]) == "b -> c -> b"


def test_every_module_that_imports_by_name_is_accounted_for():
    dynamic = re.compile(r"\b(import_module|__import__)\b")
    found = {name for name, path in FILES.items() if dynamic.search(path.read_text("utf-8"))}
    assert found == IMPORTED_BY_NAME.keys()
    assert {imported for _, imported in IMPORTS} <= FILES.keys()


def test_each_package_imports_only_what_it_may():
    assert forbidden_imports(top_package, MAY_IMPORT) == []


def test_each_part_of_the_book_imports_only_what_it_may():
    assert forbidden_imports(book_package, MAY_IMPORT_IN_BOOK) == []


def test_each_part_of_tasks_imports_only_what_it_may():
    assert forbidden_imports(tasks_package, MAY_IMPORT_IN_TASKS) == []


def test_only_the_doors_that_show_the_board_import_its_queries():
    importers = {importer for importer, imported in IMPORTS if book_package(imported) == "board"}
    outside = {name for name in importers if book_package(name) != "board"}
    assert {name for name in outside if top_package(name) != "web"} == {"mcp.app_tools"}


@pytest.mark.parametrize("depth", [None, 1, 2, 3], ids=["files", "packages", "parts", "sub-parts"])
def test_there_is_no_import_cycle(depth):
    def unit(name):
        return ".".join(name.split(".")[:depth])

    assert find_cycle((unit(importer), unit(imported)) for importer, imported in IMPORTS) is None


def test_a_sub_packages_init_imports_nothing():
    """Importing any file of a package runs its `__init__.py`, which would slow every start."""
    inits = [name for name in FILES if name.endswith(".__init__")]
    importing = [name for name in inits if import_statements(FILES[name].read_text("utf-8"))]
    assert importing == ["cli.__init__"]


def test_git_is_started_from_one_module():
    starts_git = re.compile(r"""["']git(\.exe)?["']\s*[,\])]|\(f?["']git \w+ ?["'{-]""")
    found = [name for name, path in FILES.items() if starts_git.search(path.read_text("utf-8"))]
    assert found == ["git.program"]


def test_the_background_jobs_share_one_scheduler():
    kinds = {name for name in FILES if name.endswith(".job")}
    assert kinds == {"sync.job", "calendars.job", "notifications.job"}
    assert kinds <= {imported for importer, imported in IMPORTS if importer == "background.listing"}


def test_only_the_book_and_the_store_write_sql():
    sql = re.compile(r"\bSELECT\b|\bINSERT INTO\b|\b(work|tx|transaction)\.db\b")
    writers = [name for name, path in FILES.items() if sql.search(path.read_text("utf-8"))]
    assert [name for name in writers if top_package(name) not in ("book", "store")] == []


def test_a_short_command_loads_no_server_library(laptop):
    command = [sys.executable, "-X", "importtime", "-m", "duebook", "list"]
    log = subprocess.run(command, env=laptop.env, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "apsw" in loaded
    assert not loaded & {"mcp", "pydantic", "starlette", "anyio", "psycopg", "icalendar", "psutil"}
