"""The page for chats: the board's own modules and styles, joined into one document.

It is made when it is first asked for, so it needs no Node and cannot be out of date.
"""

import base64
import gzip
import re
from functools import cache
from pathlib import Path

STATIC = Path(__file__).resolve().parents[1] / "web" / "static"
ENTRY = STATIC / "chat" / "main.js"
STYLES = ("base", "overlays", "tasks", "task-panel", "agents", "inbox", "agenda", "chat")

COMMENT = re.compile(r"^ *(//.*|/\*(?:[^*]|\*(?!/))*\*/)\n", re.MULTILINE)
IMPORT = re.compile(r'^import\s*(?:([^";]+?)\s*from\s*)?"(\.[^"]+)";', re.MULTILINE)
EXPORTED_NAME = re.compile(r"^export (?=(?:const|class|(?:async )?function) (\w+))", re.MULTILINE)
EXPORT_LIST = re.compile(r"\bexport\{(.+?)\}")
"""The form that the minified libraries use."""
TRANSLATION = re.compile(r'^  (?:"(.+?)"|(\w+)):\s+\[(?s:.*?)\],\n', re.MULTILINE)


@cache
def page_html() -> str:
    """A host allows inline scripts and styles alone. They are sent compressed."""
    styles = [_read(STATIC / "styles" / f"{name}.css") for name in STYLES]
    packed = gzip.compress(f"{''.join(styles)}\0{page_script()}".encode(), mtime=0)
    return _read(ENTRY.with_name("page.html")).replace("PACKED", base64.b64encode(packed).decode())


def page_script() -> str:
    """Each module in a scope of its own, after those that it imports."""
    modules: dict[Path, str] = {}
    _link(ENTRY, modules)
    used = set(re.findall(r'\bt\(\s*"(.+?)"', "".join(modules.values())))
    for path, code in modules.items():
        if path.parent.name == "languages":
            modules[path] = TRANSLATION.sub(lambda row: row[0] * ((row[1] or row[2]) in used), code)
    return "".join(modules.values())


def _read(path: Path) -> str:
    return COMMENT.sub("", path.read_text("utf-8"))


def _link(path: Path, modules: dict[Path, str]) -> str:
    """Add a module to `modules`, and give the name of the constant that holds its exports."""
    name = "$" + re.sub(r"\W", "_", path.relative_to(STATIC).as_posix())
    if path in modules:
        return name

    def as_constant(statement: re.Match[str]) -> str:
        names, source = statement[1], _link((path.parent / statement[2]).resolve(), modules)
        if not names:
            return ""
        if names.startswith("{"):
            return f"const {names.replace(' as ', ': ')} = {source};"
        if names.startswith("*"):
            return f"const {names.split()[-1]} = {source};"
        return f"const {names} = {source}.default;"

    code = IMPORT.sub(as_constant, _read(path))
    exports = EXPORTED_NAME.findall(code)
    exports += [re.sub(r"([\w$]+) as (\w+)", r"\2: \1", each) for each in EXPORT_LIST.findall(code)]
    code = EXPORT_LIST.sub("", EXPORTED_NAME.sub("", code))
    if "export default " in code:
        code = code.replace("export default ", "const $default = ")
        exports.append("default: $default")
    body = f"{code}\nreturn {{ {', '.join(exports)} }};"
    modules[path] = f"const {name} = await (async () => {{\n{body}\n}})();\n"
    return name
