"""The page for chats: the board's own modules and styles, joined into one document."""

import base64
import gzip
import re
from functools import cache

from duebook.bundle import joined_styles, linked_modules, read_source

STYLES = ("base", "overlays", "tasks", "task-panel", "agents", "inbox", "agenda", "chat")

TRANSLATION = re.compile(r'^  (?:"(.+?)"|(\w+)):\s+\[(?s:.*?)\],\n', re.MULTILINE)


@cache
def page_html() -> str:
    """A host allows inline scripts and styles alone. They are sent compressed."""
    packed = gzip.compress(f"{joined_styles(STYLES)}\0{page_script()}".encode(), mtime=0)
    frame = read_source("chat/page.html")
    return frame.replace("PACKED", base64.b64encode(packed).decode())


def page_script() -> str:
    """The modules, with only the translations that they use."""
    modules = linked_modules("chat/main.js")
    used = set(re.findall(r'\bt\(\s*"(.+?)"', "".join(modules.values())))
    for path, code in modules.items():
        if path.startswith("languages/"):
            modules[path] = TRANSLATION.sub(lambda row: row[0] * ((row[1] or row[2]) in used), code)
    return "".join(modules.values())
