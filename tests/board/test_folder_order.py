"""The board's folders import only downwards. Biome checks for cycles between single modules."""

import re

from tests.support.machine import ROOT

STATIC = ROOT / "src" / "duebook" / "web" / "static"
FOLDERS = [
    "vendor",
    "languages",
    "core",
    "components",
    "tasks",
    "picture",
    "agenda",
    "agents",
    "inbox",
    "uploads",
    "views",
    "shell",
    "chat",
]
"""Each may import from those before it. ARCHITECTURE.md lists them in the same order."""


def test_every_folder_of_modules_is_in_the_order_and_in_the_manual():
    assert {module.parent.name for module in STATIC.glob("*/**/*.js")} == set(FOLDERS)
    manual = (ROOT / "ARCHITECTURE.md").read_text("utf-8").partition("\n## The board\n")[2]
    assert re.findall(r"^\| `(\w+)/` \|", manual, re.MULTILINE) == FOLDERS


def test_a_folder_imports_only_from_those_before_it():
    imports = [
        (module, target)
        for module in STATIC.glob("*/*.js")
        for target in re.findall(r'"\.\./([^"]+\.js)"', module.read_text("utf-8"))
    ]
    assert imports
    for module, target in imports:
        allowed = FOLDERS[: FOLDERS.index(module.parent.name)]
        assert target.split("/")[0] in allowed, f"{module.relative_to(STATIC)} imports {target}"
