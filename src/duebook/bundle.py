"""Joins the modules and styles of `web/static`, for the board and for the page in a chat.

It runs when a page is first asked for, so it needs no Node and cannot be out of date. Files are
named as in that folder, such as `core/state.js`.
"""

import posixpath
import re
from collections.abc import Iterable
from pathlib import Path

STATIC = Path(__file__).resolve().parent / "web" / "static"

COMMENT = re.compile(r"\n *(?://.*|/\*(?:[^*]++|\*(?!/))*+\*/)(?=\n)")
IMPORT = re.compile(r'^import\s*(?:([^";]+?)\s*from\s*)?"(\.[^"]+)";', re.MULTILINE)
EXPORTED_NAME = re.compile(r"^export (?=(?:const|class|(?:async )?function) (\w+))", re.MULTILINE)
EXPORT_LIST = re.compile(r"export\{(.+?)\}")
"""The form that the minified libraries use."""


def joined_styles(names: Iterable[str]) -> str:
    return "".join(read_source(f"styles/{name}.css") for name in names)


def linked_modules(entry: str) -> dict[str, str]:
    """The code of each module in a scope of its own, after those that it imports."""
    modules: dict[str, str] = {}
    _link(entry, modules)
    return modules


def read_source(path: str) -> str:
    """A file without its comments."""
    return COMMENT.sub("", "\n" + (STATIC / path).read_text("utf-8")).lstrip()


def _link(path: str, modules: dict[str, str]) -> str:
    """Add a module to `modules`, and give the name of the constant that holds its exports."""
    name = "$" + re.sub(r"\W", "_", path)
    if path in modules:
        return name

    def as_constant(statement: re.Match[str]) -> str:
        names, relative = statement.groups()
        source = _link(posixpath.normpath(f"{path}/../{relative}"), modules)
        if not names:
            return ""
        if names.startswith("{"):
            return f"const {names.replace(' as ', ': ')} = {source};"
        if names.startswith("*"):
            return f"const {names.split()[-1]} = {source};"
        return f"const {names} = {source}.default;"

    code = IMPORT.sub(as_constant, read_source(path))
    exports = EXPORTED_NAME.findall(code)
    exports += [re.sub(r"([\w$]+) as (\w+)", r"\2: \1", each) for each in EXPORT_LIST.findall(code)]
    code = EXPORT_LIST.sub("", EXPORTED_NAME.sub("", code))
    if "export default " in code:
        code = code.replace("export default ", "const $default = ")
        exports.append("default: $default")
    body = f"{code}\nreturn {{ {', '.join(exports)} }};"
    modules[path] = f"const {name} = await (async () => {{\n{body}\n}})();\n"
    return name
